package flaky

import "github.com/whackamole/whackamole/internal/escape"

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (r TestReport) MarshalJSON() ([]byte, error) {
	type fields TestReport
	return escape.Marshal(fields(r))
}

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (r JobReport) MarshalJSON() ([]byte, error) {
	type fields JobReport
	return escape.Marshal(fields(r))
}

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (r ChurnReport) MarshalJSON() ([]byte, error) {
	type fields ChurnReport
	return escape.Marshal(fields(r))
}
