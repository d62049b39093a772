package umbrella

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/redact"
	"github.com/whackamole/whackamole/signature"
)

// publish returns sig without what must not be published. A value with a mark in
// it would match nothing, so an error keeps its longest clean part, and a path is
// dropped.
func (c *class) publish(sig signature.Signature) signature.Signature {
	const (
		shortestError = 12
		shortSHA      = 12
		manyCommits   = 200
	)
	original := sig.String()
	sig.Cluster = strings.ToLower(c.cleanWords(sig.Cluster, "-"))
	sig.Paths = slices.DeleteFunc(slices.Clone(sig.Paths), func(path string) bool { return !c.redactor.Clean(path) })
	sig.Issues = slices.DeleteFunc(slices.Clone(sig.Issues), func(ref churn.Ref) bool { return !c.redactor.Clean(ref.Repo) })
	var messages []string
	for _, message := range sig.Errors {
		if parts := c.cleanParts(message); parts == nil {
			messages = append(messages, message)
		} else if part := strings.TrimSpace(slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) })); len(part) >= shortestError && !slices.Contains(messages, part) {
			messages = append(messages, part)
		}
	}
	sig.Errors = messages
	if sig.String() != original {
		c.doubts = append(c.doubts, "that a re-score finds all that the scan did, as the signature was redacted")
	}
	if len(sig.Commits) > manyCommits {
		sig.Commits = slices.Clone(sig.Commits)
		for i := range sig.Commits {
			sig.Commits[i].SHA = english.Head(sig.Commits[i].SHA, shortSHA)
		}
	}
	return sig
}

// cleanParts returns nil for a message that may be published whole. An error may
// have been cut from the middle of a secret or an address, so it is also judged
// by the line that it came from.
func (c *class) cleanParts(message string) []string {
	if parts := c.redactor.Split(message); len(parts) > 1 {
		return parts
	}
	for _, s := range c.Symptoms {
		for _, entry := range s.entries {
			if at := strings.Index(entry.Text, message); at >= 0 {
				around := c.redactor.Text(entry.Text[max(0, at-maxQuote):min(len(entry.Text), at+len(message)+maxQuote)])
				kept := message
				for !strings.Contains(around, kept) {
					kept = kept[:max(0, strings.LastIndex(kept, " "))]
				}
				if kept != message {
					return []string{kept}
				}
			}
		}
	}
	return nil
}

// cleanWords redacts a name that the scan made from titles and paths. Once cut up
// a secret no longer looks like one, so each word must survive in its source.
func (c *class) cleanWords(name, separator string) string {
	sources := slices.Concat(c.Cluster.Signature.Paths, c.Cluster.Signature.Errors)
	for _, s := range c.Symptoms {
		for _, entry := range s.entries {
			sources = append(sources, english.Head(entry.Subject, maxProse))
		}
	}
	source := strings.Join(sources, "\n")
	if c.redactor.Clean(source) {
		return c.redactor.Text(name)
	}
	raw, clean := strings.ToLower(source), strings.ToLower(c.redactor.Text(source))
	words := strings.Split(c.redactor.Text(name), separator)
	for i, word := range words {
		if word = strings.ToLower(strings.TrimSuffix(word, "…")); strings.Contains(raw, word) && !strings.Contains(clean, word) {
			words[i] = redact.Mark
		}
	}
	return strings.Join(slices.Compact(words), separator)
}
