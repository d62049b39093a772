package flaky

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/whackamole/whackamole/internal/escape"
)

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (r TestReport) MarshalJSON() ([]byte, error) {
	type fields TestReport
	return escape.Marshal(fields(r))
}

// WriteJSON writes what MarshalJSON gives, indented. It goes test by test, so that a
// large report is never in memory twice.
func (r TestReport) WriteJSON(w io.Writer) error {
	const testsKey, flushAt = "\n  \"tests\": [", 64 << 10
	tests := r.Tests
	r.Tests = []Test{}
	var frame, out bytes.Buffer
	data, err := r.MarshalJSON()
	if err == nil {
		err = json.Indent(&frame, data, "", "  ")
	}
	before, after, _ := bytes.Cut(frame.Bytes(), []byte(testsKey))
	out.WriteString(string(before) + testsKey)
	for i, comma := 0, ""; i < len(tests) && err == nil; i, comma = i+1, "," {
		out.WriteString(comma + "\n    ")
		if data, err = escape.Marshal(tests[i]); err == nil {
			err = json.Indent(&out, data, "    ", "  ")
		}
		if err == nil && out.Len() > flushAt {
			_, err = out.WriteTo(w)
		}
	}
	if err == nil {
		out.WriteString("\n  " + string(after) + "\n")
		_, err = out.WriteTo(w)
	}
	return err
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
