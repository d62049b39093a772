package markdown

import (
	"regexp"
	"strings"
)

var linkToHost = regexp.MustCompile(`\[([^\s\[\]]+)\]\(<?http://([^\s<>()]+)>?\)`)

// WithoutAutolinks undoes the links that Linear makes of file names that look
// like hosts, as in [config.py](<http://config.py>).
func WithoutAutolinks(s string) string {
	return linkToHost.ReplaceAllStringFunc(s, func(link string) string {
		m := linkToHost.FindStringSubmatch(link)
		if label := strings.ReplaceAll(m[1], `\`, ""); strings.EqualFold(label, strings.TrimSuffix(m[2], "/")) {
			return label
		}
		return link
	})
}
