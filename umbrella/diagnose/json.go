package diagnose

import "github.com/whackamole/whackamole/internal/escape"

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
// It adds the key "advice".
func (d Diagnosis) MarshalJSON() ([]byte, error) {
	return escape.Marshal(struct {
		fields
		Advice []string `json:"advice"`
	}{fields(d), append([]string{}, d.Advice()...)})
}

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

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (r StressResult) MarshalJSON() ([]byte, error) {
	type fields StressResult
	return escape.Marshal(fields(r))
}
