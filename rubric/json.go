package rubric

import "github.com/whackamole/whackamole/internal/escape"

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (f Finding) MarshalJSON() ([]byte, error) {
	type fields Finding
	return escape.Marshal(fields(f))
}

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (e Evidence) MarshalJSON() ([]byte, error) {
	type fields Evidence
	return escape.Marshal(fields(e))
}
