package repair

import "github.com/whackamole/whackamole/internal/escape"

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (g Gate) MarshalJSON() ([]byte, error) {
	type fields Gate
	return escape.Marshal(fields(g))
}

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (s Status) MarshalJSON() ([]byte, error) {
	type fields Status
	return escape.Marshal(fields(s))
}
