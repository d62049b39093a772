package decode_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/decode"
)

func TestAMarkNamesTheEncodingAndAnEditKeepsIt(t *testing.T) {
	for data, added := range map[string]string{
		"é\r\n": "!", "\ufeffé\r": "!", "\xff\xfe\xe9\x00\n\x00": "!\x00", "\xfe\xff\x00\xe9\x00\n": "\x00!",
	} {
		exact, err := decode.Exact(data)
		require.NoError(t, err)
		assert.Equal(t, "é\n", exact)
		text, encode := decode.Editable(data)
		assert.Equal(t, data+added, encode(text+"!"))
	}
}

func TestNoOtherEncodingIsGuessed(t *testing.T) {
	assert.Equal(t, "caf\ufffd", decode.Text("caf\xe9"))
	for _, data := range []string{"a\ncaf\xe9", "\n\x00a\x00"} {
		_, err := decode.Exact(data)
		assert.ErrorContains(t, err, "line 2 is not UTF-8")
	}
}

// An unreadable file tells only its size.
type unreadable struct{ fs.File }

func (unreadable) Read([]byte) (int, error) { return 0, fs.ErrPermission }

func TestALargeFileIsRefusedUnread(t *testing.T) {
	file, err := fstest.MapFS{"a": {Data: []byte("12345")}}.Open("a")
	require.NoError(t, err)
	_, err = decode.ReadAll(unreadable{file}, 4)
	require.EqualError(t, err, "larger than the limit of 4 bytes")
	_, err = decode.ReadAll(strings.NewReader("12345"), 4)
	require.EqualError(t, err, "larger than the limit of 4 bytes")
	all, err := decode.ReadAll(strings.NewReader("1234"), 4)
	require.NoError(t, err)
	assert.Equal(t, "1234", all)
}
