package diagnose

import "github.com/whackamole/whackamole/internal/escape"

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (d Diagnosis) MarshalJSON() ([]byte, error) { return escape.Marshal(fields(d)) }

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (r Result) MarshalJSON() ([]byte, error) {
	type fields Result
	return escape.Marshal(fields(r))
}

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (b Bisection) MarshalJSON() ([]byte, error) {
	type fields Bisection
	return escape.Marshal(fields(b))
}
