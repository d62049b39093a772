package signature

import (
	"encoding/json"
	"errors"
	"fmt"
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
	if !strings.HasPrefix(value, "[") || json.Unmarshal([]byte(spacesOutsideStrings(value)), &values) != nil {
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

// spacesOutsideStrings makes the spaces between a list's strings ones that JSON allows.
func spacesOutsideStrings(list string) string {
	inString, escaped := false, false
	return strings.Map(func(r rune) rune {
		switch {
		case escaped:
			escaped = false
		case r == '\\':
			escaped = true
		case r == '"':
			inString = !inString
		case !inString && isBlank(r):
			return ' '
		}
		return r
	}, list)
}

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
	var score churn.Count
	due := append(slots(&s.Signals), slot{"score", &score})
	var problems []string
	for pair := range strings.FieldsSeq(strings.ReplaceAll(strings.ToLower(plainSpaces(f.value)), ",", " ")) {
		name, value, _ := strings.Cut(pair, "=")
		i := slices.IndexFunc(due, func(c slot) bool { return string(c.measure) == name })
		n, err := strconv.Atoi(value)
		switch {
		case i < 0:
			s.Warnings = append(s.Warnings, f.say(fmt.Sprintf("unknown count %.40q", name)))
			continue
		case due[i].count == nil:
			problems = append(problems, name+" is repeated")
		case value == none:
		case err != nil || n > maxCount:
			problems = append(problems, fmt.Sprintf("%.40q is not a whole number or none", pair))
		case n < 0:
			problems = append(problems, pair+" is a negative count")
		default:
			*due[i].count = churn.Counted(n)
		}
		due[i].count = nil
	}
	for _, c := range due {
		if c.count != nil {
			problems = append(problems, string(c.measure)+" is missing")
		}
	}
	if n, given := score.Value(); given {
		s.Signals.Score = n
	}
	if len(problems) > 0 {
		return errors.New(strings.Join(problems[:min(len(problems), maxProblems)], ", "))
	}
	return nil
}
