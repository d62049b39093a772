package check

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/sarif"
	"github.com/whackamole/whackamole/signature"
)

// maxListed is how many fixes, and how many sites, a report for people lists.
const maxListed = 10

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (r Result) MarshalJSON() ([]byte, error) {
	type fields Result
	return escape.Marshal(fields(r))
}

// A style is how text or Markdown writes each part of a report.
type style struct {
	item   string
	inline func(string) string
	link   func(label, url string) string
	code   func(string) string
	block  func(string) string
}

// Text returns the matches for a terminal. It is empty if there are none.
func (r Result) Text() string {
	return r.write(style{
		item: "  ", inline: escape.Line, code: escape.Line,
		link: func(label, _ string) string { return escape.Line(label) },
		block: func(diff string) string {
			return escape.Lines("  " + strings.Replace(diff, "\n", "\n  ", strings.Count(diff, "\n")-1))
		},
	})
}

// Markdown returns the matches as a comment for a pull request. It is empty if there are none.
func (r Result) Markdown() string {
	return r.write(style{"- ", escape.Markdown, escape.Link, escape.Code, func(diff string) string { return escape.Fence("diff", diff) }})
}

func (r Result) write(s style) string {
	var paragraphs []string
	add := func(format string, args ...any) { paragraphs = append(paragraphs, fmt.Sprintf(format, args...)) }
	for _, m := range r.Matches {
		add("%s\n", s.inline(m.summary()))
		if m.Reason != "" {
			add("It is %s.\n", s.inline(m.Reason))
		}
		if u := m.Umbrella; u != nil {
			add("Its umbrella is %s.\n", s.link(u.ID, u.URL))
		}
		var fixes, places []string
		for _, fix := range m.Members {
			fixes = append([]string{fix.At.Format(time.DateOnly) + " " + s.link(fix.ID.Short(), fix.URL) + " " + s.inline(fix.Title)}, fixes...)
		}
		if len(fixes) > 0 {
			add("The earlier changes:\n\n%s", s.list(fixes))
		}
		if m.Edit == nil {
			continue
		}
		add("%d of them %s, such as:\n\n%s", len(m.Edit.Fixes), escape.Line(m.Edit.Summary), s.block(m.Edit.Diff()))
		for _, site := range m.Sites {
			places = append(places, s.code(fmt.Sprintf("%s:%d", site.Path, site.Line))+": "+s.code(site.Text))
		}
		switch {
		case m.Kind == AddsSite:
			add("These new lines seem to lack it:\n\n%s", s.list(places))
		case len(places) > 0:
			add("The change leaves %s that may lack it:\n\n%s", english.Plural(len(places), "place"), s.list(places))
		}
	}
	return strings.Join(paragraphs, "\n")
}

func (s style) list(items []string) string {
	if more := len(items) - maxListed; more > 0 {
		items = append(items[:maxListed], fmt.Sprintf("and %d more", more))
	}
	return s.item + strings.Join(items, "\n"+s.item) + "\n"
}

// summary gives a lower bound, as a class is gathered anew around each change.
func (m Match) summary() string {
	fixes := len(slices.DeleteFunc(slices.Clone(m.Members), func(fix signature.Member) bool { return isRevert(fix.Title) }))
	class := "a class"
	if reverts := len(m.Members) - fixes; reverts > 0 {
		class += " with " + english.Plural(reverts, "revert")
	}
	switch {
	case m.Kind == AddsSite:
		return fmt.Sprintf("This adds %s to %s, after at least %s: %s.", english.Plural(len(m.Sites), "site"), class, english.Plural(fixes, "fix"), m.Name)
	case m.reverts:
		return fmt.Sprintf("This is a revert in %s, after at least %s: %s.", class, english.Plural(fixes, "fix"), m.Name)
	}
	return fmt.Sprintf("This is at least the %s fix of %s: %s.", ordinal(fixes+1), class, m.Name)
}

func ordinal(n int) string {
	if n%10 > 3 || n%100/10 == 1 {
		return fmt.Sprint(n, "th")
	}
	return fmt.Sprint(n, []string{"th", "st", "nd", "rd"}[n%10])
}

var rules = map[Kind]sarif.Rule{
	PatchesAgain: {ID: string(PatchesAgain), Summary: "The change patches a known class of bugs again", Help: "Read the earlier fixes, and look for the cause that they share."},
	AddsSite:     {ID: string(AddsSite), Summary: "The change adds code that earlier fixes had to change", Help: "Make the edit that those fixes share, if it applies here."},
}

// WriteSARIF writes the matches as warnings in SARIF 2.1.0: one for a patch, and one for each site that is added.
func (r Result) WriteSARIF(w io.Writer) error {
	var alerts []sarif.Alert
	for _, m := range r.Matches {
		alert := sarif.Alert{Rule: rules[m.Kind], Message: m.summary(), File: m.Path, Line: m.Line, Identity: m.Path}
		if m.Umbrella != nil {
			alert.Message += " Its umbrella is " + m.Umbrella.ID + "."
		}
		if m.Kind == PatchesAgain {
			alert.Message += " It is " + m.Reason + "."
			alerts = append(alerts, alert)
			continue
		}
		alert.Message += " The fixes write: " + m.Edit.After
		for _, s := range m.Sites {
			alert.File, alert.Line, alert.Snippet, alert.Identity = s.Path, s.Line, s.Text, s.Path+"\n"+s.Text
			alert.Width = len(utf16.Encode([]rune(s.Text)))
			alerts = append(alerts, alert)
		}
	}
	return sarif.Write(w, alerts)
}
