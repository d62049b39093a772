package signature

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/exactjson"
	"github.com/whackamole/whackamole/internal/text"
)

const (
	// unscored stands for "score=none" until the counts and weights are both read.
	unscored = -1
	maxCount = 1 << 30
)

// set reads one of the nine fields into s.
func (s *Signature) set(f field) (err error) {
	switch f.key {
	case "cluster":
		s.Cluster, err = readScalar(f.value)
	case "run":
		s.Run, err = readScalar(f.value)
	case "window":
		err = s.setWindow(plainSpaces(f.value))
	case "weights":
		s.Weights, err = readWeights(plainSpaces(f.value))
	case "paths":
		s.Paths, err = readList(f.value, checkPath)
	case "errors":
		s.Errors, err = readList(f.value, func(v string) (string, error) { return v, nil })
	case "issues":
		s.Issues, err = readList(f.value, readIssue)
	case "commits":
		s.Commits, err = readList(f.value, readCommit)
	case "signals":
		err = s.setSignals(f)
	}
	return err
}

func plainSpaces(s string) string { return strings.Join(strings.FieldsFunc(s, isBlank), " ") }

func readScalar(value string) (string, error) {
	var quoted exactjson.String
	switch {
	case value == "":
		return "", errors.New("no value: write none for an absent one")
	case strings.EqualFold(value, none):
		return "", nil
	case value[0] == '"' && json.Unmarshal([]byte(value), &quoted) == nil:
		return string(quoted), nil
	}
	return value, nil
}

func (s *Signature) setWindow(value string) (err error) {
	if strings.EqualFold(value, none) {
		return nil
	}
	value, _, _ = strings.Cut(value, "(") // a remark may follow
	start, end, found := strings.Cut(strings.Replace(value, "->", "→", 1), "→")
	if !found {
		return errors.New(`want "start → end"`)
	}
	start, end = strings.TrimSpace(start), strings.TrimSpace(end)
	if s.Window.Start, err = churn.ParseStart(start); err != nil {
		return err
	}
	if s.Window.End, err = churn.ParseEnd(end); err != nil {
		return err
	}
	if start != s.Window.Start.Format(time.RFC3339Nano) {
		s.startAsWritten = start
	}
	if end != s.Window.End.Format(time.RFC3339Nano) {
		s.endAsWritten = end
	}
	return s.Window.Validate()
}

func readWeights(value string) (churn.Weights, error) {
	if strings.EqualFold(value, none) {
		return churn.Weights{}, nil
	}
	w, err := churn.ParseWeights(value)
	if err != nil {
		return churn.Weights{}, err
	}
	for weight := range strings.FieldsSeq(w.String()) {
		if name, _, _ := strings.Cut(weight, "="); strings.Count(strings.ToLower(value), name+"=") != 1 {
			return churn.Weights{}, fmt.Errorf("want the weight %s once", name)
		}
	}
	return w, nil
}

// readList reads a JSON array of strings, none of them empty.
func readList[T string | churn.Ref](value string, read func(string) (T, error)) ([]T, error) {
	var values []exactjson.String
	tight := jsonString.ReplaceAllStringFunc(value, func(s string) string { return strings.TrimFunc(s, isBlank) })
	if !strings.HasPrefix(value, "[") || json.Unmarshal([]byte(tight), &values) != nil {
		return nil, fmt.Errorf(`want a JSON array of strings, such as ["a", "b"] or [], not %.40q`, value)
	}
	var all []T
	for _, v := range values {
		if v == "" {
			return nil, errors.New("the list holds an empty string")
		}
		one, err := read(string(v))
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, nil
}

// jsonString matches a string of a list, or else one character between them.
var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|.`)

func checkPath(p string) (string, error) {
	if !text.InRepository(p) {
		return "", fmt.Errorf("%q leaves the repository: write paths relative to its root", p)
	}
	return p, nil
}

func readIssue(value string) (churn.Ref, error) {
	ref, err := churn.ParseRef(value)
	if err != nil || ref.Number == 0 {
		return ref, fmt.Errorf(`%q is not an issue: want "#12" or "owner/repo#12"`, value)
	}
	return ref, nil
}

func readCommit(value string) (churn.Ref, error) {
	ref, err := churn.ParseRef(value)
	if err != nil || ref.SHA == "" {
		return ref, fmt.Errorf("%q is not a SHA of 7 or more hexadecimal digits", value)
	}
	return ref, nil
}

func (s *Signature) setSignals(f field) error {
	s.Signals.Score = unscored
	if strings.EqualFold(f.value, none) {
		return nil
	}
	written := map[churn.Measure][]string{}
	for pair := range strings.FieldsSeq(strings.ReplaceAll(strings.ToLower(plainSpaces(f.value)), ",", " ")) {
		name, value, _ := strings.Cut(pair, "=")
		written[churn.Measure(name)] = append(written[churn.Measure(name)], value)
	}
	var (
		score    churn.Count
		problems []string
	)
	for _, slot := range append(slots(&s.Signals), slot{"score", &score}) {
		values := written[slot.measure]
		delete(written, slot.measure)
		switch n, err := strconv.Atoi(strings.Join(values, "")); {
		case len(values) == 0:
			problems = append(problems, string(slot.measure)+" is missing")
		case len(values) > 1:
			problems = append(problems, string(slot.measure)+" is repeated")
		case values[0] == none:
		case err != nil || n > maxCount:
			problems = append(problems, fmt.Sprintf("%s=%.40q is not a whole number or none", slot.measure, values[0]))
		case n < 0:
			problems = append(problems, fmt.Sprintf("%s=%d is a negative count", slot.measure, n))
		default:
			*slot.count = churn.Counted(n)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		s.Warnings = append(s.Warnings, f.say(fmt.Sprintf("unknown count %.40q", name)))
	}
	if n, given := score.Value(); given {
		s.Signals.Score = n
	}
	if len(problems) > 0 {
		return errors.New(strings.Join(problems, ", "))
	}
	return nil
}
