package evidence

import "github.com/whackamole/whackamole/internal/english"

// A Fault is what was wrong, as the words of its remedies tell it. It is too
// common to link two fixes, and serves to name a class.
type Fault struct {
	// Name is followed by what the class is about.
	Name    string
	Stems   []string
	phrases *english.Phrases
}

// Faults are in the order in which a name prefers them.
var Faults = []*Fault{
	fault("case-sensitive matching of", "case insensitive, case insensitively, case sensitive, case sensitivity, case insensitivity"),
	fault("wrong escaping of", "escape, escapes, escaping, escaped, unescaped, quoting, unquoted"),
	fault("missing validation of", "validate, validates, validating, validation, reject, rejects, invalid, malformed, disallow, sanitize"),
	fault("wrong parsing of", "parse, parses, parsed, parsing, parser"),
	fault("wrong merging of", "merge, merges, merged, merging"),
	fault("wrong order of", "order, ordering, reorder, sort, sorted, sorting, precedence, deterministic"),
	fault("broken builds with", "fix build, fix builds, build fix, build failure, build error, repair build, compile, compilation, compiling, build with, build without"),
	fault("stale", "stale, reset, resets, invalidate, clear, clears, outdated"),
	fault("duplicate", "duplicate, duplicates, duplicated, twice, dedup, dedupe, deduplicate"),
	fault("lost", "preserve, preserves, retain, keep, propagate, forward, pass, lost, lose, loses, losing, restore"),
	fault("ignored", "respect, honor, honour, into account, account for, consider"),
	fault("unclosed", "close, closes, closed, closing, unclosed"),
	fault("missing", "missing, missed, forgot, forgotten"),
	fault("unhandled", "handle, handles, allow, accept, support"),
}

func fault(name, phrases string) *Fault {
	s := symptom(name, name, phrases)
	return &Fault{name, s.Stems, s.phrases}
}

var denials = english.NewSet("not dont never avoid only stop skip")

// In reports whether a title tells of f. "Do not close the stream" tells of the opposite of an unclosed one.
func (f *Fault) In(title string) bool {
	words := english.Words(title)
	for i := range words {
		if f.phrases.Starts(words[i:]) > 0 && (i == 0 || !denials[words[i-1]]) {
			return true
		}
	}
	return false
}
