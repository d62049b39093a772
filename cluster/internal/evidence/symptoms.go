package evidence

import (
	"regexp"
	"slices"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/english"
)

// A Symptom is a way of failing that people put in many different words.
type Symptom struct {
	// Name completes "both are about …", and Plural names a class.
	Name, Plural string
	// Vague says that bugs of every kind fail in this way.
	Vague bool
	// Stems are those of the words that name it.
	Stems   []string
	phrases *english.Phrases
}

// Flake is the symptom of a test that fails now and then.
var Flake = vague(symptom("a flaky test", "flaky tests", "flaky, flakey, flake, flakes, flakiness, deflake, de flake, unflake, intermittent, intermittently, intermitted, sporadic"))

var (
	locking     = symptom("a lock", "locking errors", "mutex, mu, locks, locked, locking, unlock, lock held, lock order, hold lock, holding lock, under lock, deadlock, deadlocks")
	nilValue    = symptom("a nil value", "nil dereferences", "nil, npe, null pointer, null deref, null dereference, null check, nullptr, nonetype")
	overflow    = symptom("an overflow", "overflows", "overflow, overflows, overflowing, underflow, wrap around, wraparound")
	outOfBounds = symptom("an access out of bounds", "accesses out of bounds", "oob, out of bounds, out of bound, bounds check, out of range, overrun, overread, off by one,"+
		"buffer overflow, buffer overflows, heap overflow, buffer underflow")
	leak       = symptom("a leak", "leaks", "leak, leaks, leaked, leaking, memleak, memleaks, unclosed, not freed, never freed, not closed, never closed")
	disclosure = symptom("a disclosed secret", "disclosed secrets", "credential leak, credentials leak, cred leak, leak credentials, leaking credentials, leak of credentials,"+
		"secret leak, secrets leak, leak secrets, leaking secrets, token leak, leaking token, leaking tokens, password leak, leak password, leaking password,"+
		"info leak, information leak, information disclosure, redact, redacts, unredacted")
	endless = symptom("an endless loop", "endless loops", "infinite loop, infinite loops, endless loop, infinite recursion, busy loop, stack overflow")
	crash   = vague(symptom("a crash", "crashes", "crash, crashes, crashed, crashing, panic, panics, panicked, panicking, segfault, segfaults, sigsegv"))
)

// symptoms are in the order in which a name prefers them.
var symptoms = []*Symptom{
	symptom("a deadlock or hang", "deadlocks and hangs", "deadlock, deadlocks, deadlocked, deadlocking, hang, hangs, hung, hanging, stall, stalls, stuck, unblock, forever"),
	symptom("a race", "races", "race, races, racy, racing, unguarded, thread safe, thread safety, concurrent map, tsan"),
	locking,
	nilValue,
	disclosure,
	leak,
	endless,
	overflow,
	outOfBounds,
	symptom("freed memory", "uses of freed memory", "use after free, uaf, double free, dangling pointer"),
	symptom("running out of memory", "out-of-memory errors", "oom, out of memory, allocation failure, alloc failure, malloc failure, alloc fail, strdup failure"),
	symptom("an ignored error", "ignored errors", "return code, return codes, return value, return values, unchecked, ignored error, swallow, swallowed,"+
		"propagate error, propagate errors, check result, check the result, error check, check for errors, check error, return error, return errors"),
	symptom("corrupted data", "corruption", "corrupt, corrupts, corrupted, corruption"),
	symptom("an uninitialised value", "uninitialised values", "uninitialized, uninitialised"),
	crash,
	Flake,
}

func symptom(name, plural, phrases string) *Symptom {
	s := &Symptom{Name: name, Plural: plural, phrases: english.NewPhrases(phrases)}
	for stem := range Words(phrases) {
		s.Stems = append(s.Stems, stem)
	}
	return s
}

func vague(s *Symptom) *Symptom {
	s.Vague = true
	return s
}

// AllSymptoms returns every symptom, the most telling first.
func AllSymptoms() []*Symptom { return symptoms }

// Symptoms returns those that s names.
func Symptoms(s string) (named []*Symptom) {
	words := english.Words(s)
	for _, symptom := range symptoms {
		if symptom.phrases.In(words) {
			named = append(named, symptom)
		}
	}
	for _, h := range homonyms {
		if slices.Contains(named, h.meant) {
			named = slices.DeleteFunc(named, func(s *Symptom) bool { return s == h.other })
		}
	}
	return named
}

// homonyms are the symptoms whose phrases hold the word for another, as "buffer overflow" does.
var homonyms = []struct{ meant, other *Symptom }{{outOfBounds, overflow}, {endless, overflow}, {disclosure, leak}}

// nilCheck matches a test for a missing value, and errorCheck the one that is only Go's way to handle an error.
var (
	nilCheck   = regexp.MustCompile(`[!=]==? *(nil|null|NULL|nullptr|undefined)\b|\bis (not )?None\b|\.nil\?`)
	errorCheck = regexp.MustCompile(`(?i)err(or)? [!=]= nil`)
)

// takesLock matches code that deals with a lock, which "locked dependencies" are not.
var takesLock = regexp.MustCompile(`(?i)mutex|unlock|lock\w*\(|\bmu\b|synchronized|with .*lock|_lock\b|atomic|guard`)

// WithCause corrects a fix's symptoms by its patch: a crash that is cured by testing
// for a missing value was a nil dereference, and a lock must be seen.
func WithCause(found []*Symptom, hunks []churn.Hunk) []*Symptom {
	hasLock := func(h churn.Hunk) bool {
		return slices.ContainsFunc(slices.Concat(h.Removed, h.Added), takesLock.MatchString)
	}
	if slices.Equal(found, []*Symptom{locking}) && len(hunks) > 0 && !slices.ContainsFunc(hunks, hasLock) {
		return nil
	}
	if !slices.Contains(found, crash) || slices.Contains(found, nilValue) {
		return found
	}
	checks := func(lines []string) int {
		return len(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !nilCheck.MatchString(line) || errorCheck.MatchString(line) }))
	}
	added := 0
	for _, h := range hunks {
		added += checks(h.Added) - checks(h.Removed)
	}
	if added > 0 {
		return append(found, nilValue)
	}
	return found
}
