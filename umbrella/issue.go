package umbrella

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/signature"
)

// An Issue is all that filing writes.
type Issue struct {
	Repo   string       `json:"repo"` // "owner/name"; empty if the source did not know
	Title  string       `json:"title"`
	Body   string       `json:"body"`
	Labels []string     `json:"labels"`
	Fields []FieldValue `json:"fields"`
}

// A FieldValue is the value of one field on a project board.
type FieldValue struct {
	_       [0]func()
	Project string `json:"project"` // the board's URL
	Name    string `json:"name"`
	Value   string `json:"value"`
}

// Digest returns the SHA-256 of the issue, in hexadecimal. To approve an issue is
// to hand its digest to [File], so any later change voids the approval.
func (i Issue) Digest() string {
	hash := sha256.New()
	part := func(kind string, values ...string) {
		for _, value := range values {
			_, _ = fmt.Fprintf(hash, "%s %d %s\n", kind, len(value), value)
		}
	}
	part("whackamole-approval/1", i.Repo, i.Title, i.Body)
	part("label", i.Labels...)
	for _, f := range i.Fields {
		part("field", f.Project, f.Name, f.Value)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func (i Issue) clone() Issue {
	i.Labels, i.Fields = slices.Clone(i.Labels), slices.Clone(i.Fields)
	return i
}

// GitHub's limits, in characters.
const (
	maxTitle = 256
	maxBody  = 65_536
)

// check returns the issue's signature, or why the issue is no umbrella.
func (i Issue) check() (signature.Signature, error) {
	sig, err := signature.Parse(i.Body)
	switch {
	case !text.IsUmbrellaTitle(i.Title):
		return sig, errors.New(`the title must begin "Umbrella:", or the ledger will not find the issue`)
	case utf8.RuneCountInString(i.Title) > maxTitle:
		return sig, fmt.Errorf("the title is longer than GitHub's limit of %d characters", maxTitle)
	case utf8.RuneCountInString(i.Body) > maxBody:
		return sig, fmt.Errorf("the body is longer than GitHub's limit of %d characters", maxBody)
	case !utf8.ValidString(i.Title + i.Body):
		return sig, errors.New("the issue is not UTF-8")
	case err != nil:
		return sig, err
	case !strings.Contains(i.Body, "```") && !strings.Contains(i.Body, "~~~"):
		return sig, errors.New("the signature must be in a code fence")
	}
	return sig, sig.Validate()
}

// differences says how the issue that a tracker holds falls short of i.
func (i Issue) differences(held Issue) (all []string) {
	plain := func(s string) string { return strings.TrimSpace(strings.ReplaceAll(s, "\r\n", "\n")) }
	if plain(held.Title) != plain(i.Title) {
		all = append(all, "the title differs")
	}
	if plain(held.Body) != plain(i.Body) {
		all = append(all, "the body differs")
	}
	for _, label := range i.Labels {
		if !slices.ContainsFunc(held.Labels, func(has string) bool { return strings.EqualFold(has, label) }) {
			all = append(all, fmt.Sprintf("the label %q is missing", label))
		}
	}
	for _, f := range i.Fields {
		if !slices.ContainsFunc(held.Fields, func(has FieldValue) bool {
			return has.Project == f.Project && has.Name == f.Name && has.Value == f.Value
		}) {
			all = append(all, fmt.Sprintf("the field %q is not set to %q", f.Name, f.Value))
		}
	}
	return all
}
