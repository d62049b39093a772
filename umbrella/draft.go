package umbrella

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/markdown"
	"github.com/whackamole/whackamole/internal/redact"
)

// An Outcome says what [Prepare] came to. Values may be added.
type Outcome string

// The outcomes. Only Drafted has an issue.
const (
	Drafted   Outcome = "drafted"
	Exists    Outcome = "exists"     // the class has an umbrella already
	HotFile   Outcome = "hot-file"   // the bugs share a file, and no cause
	NoPattern Outcome = "no-pattern" // the scan ranked no cluster
)

// A Draft is an umbrella that awaits approval, or the reason why there is none.
// It can be stored as JSON, which adds the issue's "digest", and filed later.
type Draft struct {
	Outcome Outcome `json:"outcome"`
	Issue   *Issue  `json:"issue"`
	// DraftOnly lists why the issue cannot be filed. It is empty if it can.
	DraftOnly []string `json:"draft_only"`
	// Note is Markdown: the comment proposed for an existing umbrella, the
	// hot-file note, or the word that there is no pattern.
	Note string `json:"note"`

	Causes Causes `json:"causes"`
	// Findings end with the root cause.
	Findings []Claim `json:"findings"`

	// Existing is the class's umbrella, if the outcome is Exists.
	Existing churn.Ref `json:"existing,omitzero"`
	// ExistingFile is its name instead, if it is a file.
	ExistingFile string `json:"existing_file,omitempty"`
	// LedgerRow is shown with it, redacted. Package signature/ledger gives one.
	LedgerRow string `json:"ledger_row,omitempty"`
	// Umbrellas are all that were seen. [File] asks for each by its number.
	Umbrellas []churn.Ref `json:"umbrellas"`

	Gaps     []churn.Gap `json:"gaps"`
	Warnings []string    `json:"warnings"`

	redactor redact.Redactor
	priority string   // the ratings in one line
	closing  []string // the report after filing
}

const draftFormat = "whackamole-draft/1"

type draftFields Draft

type storedDraft struct {
	Format string `json:"format"`
	*draftFields
	Digest string `json:"digest,omitempty"`
}

// MarshalJSON implements [json.Marshaler].
func (d Draft) MarshalJSON() ([]byte, error) {
	d.LedgerRow = d.redactor.Text(d.LedgerRow)
	stored := storedDraft{Format: draftFormat, draftFields: (*draftFields)(&d)}
	if d.Issue != nil {
		stored.Digest = d.Issue.Digest()
	}
	return json.Marshal(stored)
}

// UnmarshalJSON implements [json.Unmarshaler]. [Options.Redact] is not stored, so
// [Draft.Edit] then knows only secrets and e-mail addresses.
func (d *Draft) UnmarshalJSON(data []byte) error {
	stored := storedDraft{draftFields: new(draftFields)}
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	if stored.Format != draftFormat {
		return fmt.Errorf("the draft's format is %q and not %q: it is no draft, or from a newer version", stored.Format, draftFormat)
	}
	*d = Draft(*stored.draftFields)
	return nil
}

// Edit replaces the issue's body with a person's version of it, and takes the
// title from its first line, "# Umbrella: …". It refuses a text that is too
// long, has no sound signature, or adds something that would have been redacted.
func (d *Draft) Edit(body string) error {
	if d.Issue == nil {
		return errors.New("there is no umbrella to edit")
	}
	body, err := decode.Exact(body)
	if err != nil {
		return fmt.Errorf("the edited draft: %w", err)
	}
	edited := d.Issue.clone()
	edited.Body = strings.TrimSpace(body) + "\n"
	heading, _, _ := strings.Cut(edited.Body, "\n")
	if !strings.HasPrefix(d.Issue.Body, heading+"\n") {
		edited.Title = escape.Line(markdown.Unescape(strings.TrimLeft(heading, "# ")))
	}
	if _, err := edited.check(); err != nil {
		return fmt.Errorf("the edited draft: %w", err)
	}
	for i, line := range strings.Split(edited.Body, "\n") {
		if !d.redactor.Clean(line) && !strings.Contains(d.Issue.Body, line) {
			return fmt.Errorf("the edited draft: line %d holds a secret, an e-mail address or a listed identifier", i+1)
		}
	}
	d.Issue = &edited
	return nil
}

// Markdown returns the issue's exact body, or else the note.
func (d *Draft) Markdown() string {
	switch {
	case d.Issue != nil:
		return d.Issue.Body
	case d.Outcome != Exists:
		return d.Note
	}
	row := ""
	if d.LedgerRow != "" {
		row = "Its row in the ledger:\n\n" + escape.Fence("", d.redactor.Text(d.LedgerRow)) + "\n"
	}
	return fmt.Sprintf("This class already has an umbrella, %s, so there is nothing to file.\n\n%sA draft comment for it, which has not been posted:\n\n%s", escape.Line(d.ExistingFile)+d.Existing.String(), row, d.Note)
}

// Summary returns what an approver must know besides the body: where the issue
// would go, with which labels and fields, and its digest. It is empty if there is
// no issue.
func (d *Draft) Summary() string {
	if d.Issue == nil {
		return ""
	}
	var out strings.Builder
	lines := func(name string, values ...string) {
		for _, value := range where(values, func(value string) bool { return value != "" }) {
			fmt.Fprintf(&out, "%-12s%s\n", name+":", escape.Line(value))
		}
	}
	lines("Repository", d.Issue.Repo)
	lines("Title", d.Issue.Title)
	lines("Priority", d.priority)
	lines("Labels", cmp.Or(strings.Join(d.Issue.Labels, ", "), "none"))
	lines("Field", mapped(d.Issue.Fields, func(f FieldValue) string { return fmt.Sprintf("%s = %s on %s", f.Name, f.Value, f.Project) })...)
	lines("Warning", d.Warnings...)
	if lines("Draft only", d.DraftOnly...); len(d.DraftOnly) == 0 {
		lines("Digest", d.Issue.Digest())
	}
	return out.String()
}

// Text returns Markdown and Summary together, for a terminal.
func (d *Draft) Text() string {
	return strings.TrimRight(escape.Lines(d.Markdown())+"\n"+d.Summary(), "\n") + "\n"
}
