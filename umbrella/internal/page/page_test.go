package page

import (
	"testing"
	"text/template"

	"github.com/stretchr/testify/assert"
)

func TestTextStaysText(t *testing.T) {
	templates := func() *template.Template {
		return template.Must(template.New("page").Funcs(helpers).Parse(`{{index . 0}}` + "\n" + `{{list "None:" nil}}{{list "Some:" (slice . 1 2)}}{{output (index . 2)}}`))
	}
	text := Text(templates, "page", []string{"a \x1b[31m<b>", "*x*\ny", "```\n\n  - z"})
	assert.Equal(t, "a <b>\n\nSome:\n  - *x* y\n    ```\n\n      - z\n", text)
	assert.Equal(t, "a &lt;b&gt;\n\nSome:\n\n- \\*x\\* y\n\n````\n```\n\n  - z\n````\n", Markdown(text))
}
