package cluster

import "github.com/whackamole/whackamole/internal/escape"

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (r Report) MarshalJSON() ([]byte, error) {
	type fields Report
	return escape.Marshal(fields(r))
}

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (r Rescored) MarshalJSON() ([]byte, error) {
	type fields Rescored
	return escape.Marshal(fields(r))
}
