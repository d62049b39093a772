package gate

import "github.com/whackamole/whackamole/internal/escape"

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (d Digest) MarshalJSON() ([]byte, error) {
	type fields Digest
	return escape.Marshal(fields(d))
}
