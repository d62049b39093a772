package reader

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
)

// Parse returns the answer in a reply: the JSON object that has a key of the
// struct T. It may stand in prose or a fence, after a model's reasoning, or in a
// tool's envelope. Two different answers are an error, since either may be one
// that the reader only quotes.
func Parse[T any](reply string) (answer T, err error) {
	if len(reply) > MaxReply {
		return answer, ErrTooLong
	}
	var keys []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" {
			keys = append(keys, key)
		}
	}
	reply = strings.ReplaceAll(escape.StripANSI(decode.Text(reply)), "\u00a0", " ") // as pasted from a terminal or a web page
	object, err := find(reply, keys)
	if err != nil {
		return answer, err
	}
	if err := json.Unmarshal(object, &answer); err != nil {
		return answer, fmt.Errorf("the answer is not in the form that the prompt asks for: %w", decode.ExplainJSON(err))
	}
	return answer, nil
}

func find(reply string, keys []string) ([]byte, error) {
	objects, damage := scan(reply)
	var (
		answers [][]byte
		last    envelope
	)
	for _, object := range objects {
		var wrapper envelope
		_ = json.Unmarshal(object, &wrapper) // a key of another type is another tool's
		if hasKey(object, keys) {
			answers = append(answers, object)
		} else if wrapper.reply() != "" || wrapper.failure() != "" {
			last = wrapper
		}
	}
	switch answers = slices.CompactFunc(answers, bytes.Equal); {
	case len(answers) == 1:
		return answers[0], nil
	case len(answers) > 1:
		return nil, errors.New("the reply holds more than one answer")
	case last.failure() != "":
		return nil, toolError(brief(last.failure()))
	case last.reply() != "":
		return find(last.reply(), keys)
	case damage != nil:
		return nil, damage
	case len(objects) > 0:
		return nil, fmt.Errorf("the reply has no JSON object with any of the keys %s", strings.Join(keys, ", "))
	}
	return nil, errors.New("the reply holds no JSON object")
}

func hasKey(object []byte, keys []string) bool {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(object, &fields) // scan has read it
	for name := range fields {
		if slices.Contains(keys, strings.ToLower(name)) {
			return true
		}
	}
	return false
}

// landmark matches where an object may start, and where reasoning starts and
// ends: in a model's tags, or as "ollama run" prints it.
var landmark = regexp.MustCompile(`(\{\s*")|(<think(?:ing)?>)|</think(?:ing)?>|\.\.\.done thinking\.`)

// maxDamaged bounds the false starts, each of which may read the whole reply.
const maxDamaged = 100

// scan returns the outermost JSON objects that follow any reasoning, compacted,
// and what is wrong with the longest one that it could not read.
func scan(reply string) (objects [][]byte, damage error) {
	var thinking bool
	var damaged int
	var longest int64
	for at := 0; ; {
		m := landmark.FindStringSubmatchIndex(reply[at:])
		if m == nil {
			break
		}
		start := at + m[0]
		at += m[1]
		if opens := m[4] >= 0; m[2] < 0 {
			if thinking = opens; !opens {
				objects, damage, longest = nil, nil, 0
			}
			continue
		}
		var raw json.RawMessage
		err := json.NewDecoder(strings.NewReader(reply[start:])).Decode(&raw)
		if err == nil {
			var compact bytes.Buffer
			_ = json.Compact(&compact, raw) // it is valid
			objects, at = append(objects, compact.Bytes()), start+len(raw)
			continue
		}
		length := int64(len(reply) - start)
		if syntax := (*json.SyntaxError)(nil); errors.As(err, &syntax) {
			length = min(length, syntax.Offset)
		}
		if length > longest {
			line := 1 + strings.Count(reply[:start+int(length)-1], "\n")
			longest, damage = length, fmt.Errorf("line %d of the reply: damaged JSON: %w", line, err)
		}
		if damaged++; damaged > maxDamaged {
			return nil, damage
		}
	}
	if thinking {
		return nil, errors.New("the reply ends before its reasoning does")
	}
	return objects, damage
}

// An envelope is what a tool prints around a model's reply. Of a stream of them,
// the last with a reply or a failure counts.
type envelope struct {
	// claude -p --output-format json
	Result     string          `json:"result"`
	Structured json.RawMessage `json:"structured_output"`
	IsError    bool            `json:"is_error"`
	Subtype    string          `json:"subtype"`
	// codex exec --json
	Item struct {
		Type string `json:"type"`
		Text string `json:"text"`
	} `json:"item"`
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
	// Ollama's /api/generate
	Response string `json:"response"`
}

func (e envelope) reply() string {
	switch {
	case bytes.HasPrefix(e.Structured, []byte("{")):
		return string(e.Structured)
	case e.Item.Type == "agent_message":
		return e.Item.Text
	}
	return cmp.Or(e.Result, e.Response)
}

func (e envelope) failure() string {
	if e.IsError {
		return cmp.Or(e.Result, e.Subtype, "no reason given")
	}
	return e.Error.Message
}

// A toolError is a failure that a tool reports in its envelope.
type toolError string

func (e toolError) Error() string { return "the reader failed: " + string(e) }
