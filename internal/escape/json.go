package escape

import (
	"bytes"
	"encoding/json"

	"github.com/whackamole/whackamole/internal/redact"
)

// Marshal returns v as JSON with no secret in it, for a report's MarshalJSON.
func Marshal[T any](v T) ([]byte, error) {
	data, err := marshal(v)
	return JSON(data), err
}

// JSON removes the secrets from each string of a JSON document. All else stays
// byte for byte.
func JSON(document []byte) []byte {
	out := make([]byte, 0, len(document))
	for {
		start := bytes.IndexByte(document, '"')
		if start < 0 {
			return append(out, document...)
		}
		end := start + 1
		for end < len(document) && document[end] != '"' {
			if document[end] == '\\' {
				end++
			}
			end++
		}
		end = min(end+1, len(document))
		out = append(append(out, document[:start]...), redactLiteral(document[start:end])...)
		document = document[end:]
	}
}

func redactLiteral(literal []byte) []byte {
	s := string(bytes.Trim(literal, `"`))
	if bytes.IndexByte(literal, '\\') >= 0 && json.Unmarshal(literal, &s) != nil {
		return literal
	}
	s = StripANSI(s)
	if clean := redact.Secrets(s); clean != s {
		literal, _ = marshal(clean) // a string always encodes
	}
	return literal
}

// marshal leaves it to the caller's encoder whether to escape HTML.
func marshal[T any](v T) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSpace(out.Bytes()), err
}
