package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
	"github.com/whackamole/whackamole/umbrella/internal/store"
)

// An Interview is what the user knows about a bug. An empty field is still to be asked for.
type Interview struct {
	// Title names the bug in a few words. It is never asked for.
	Title    string `json:"title"`
	Actual   string `json:"actual"`
	Expected string `json:"expected"`
	// Trigger is what makes the bug happen. A command in it is shown, never run.
	Trigger     string `json:"trigger"`
	Recency     string `json:"recency"`
	Environment string `json:"environment"`
	Evidence    string `json:"evidence"`

	_ [0]func()
}

// A topic is one thing that the interview finds out.
type topic struct {
	labels   []string // under which a description may give it, the usual one first
	question string
	answer   *string
}

func (v *Interview) topics() []topic {
	return []topic{
		{[]string{"Actual", "Actual behavior", "What happened"}, "What actually happened?", &v.Actual},
		{[]string{"Expected", "Expected behavior"}, "What should have happened?", &v.Expected},
		{[]string{"Trigger", "Repro", "Reproduction"}, "What makes it happen, and does it happen every time? Give a command if there is one.", &v.Trigger},
		{[]string{"Recency", "Since"}, "Did it work before? When did it start, and what changed then?", &v.Recency},
		{[]string{"Environment"}, "Where does it happen: production, staging or locally, and on which system or data?", &v.Environment},
		{[]string{"Evidence", "Logs"}, "Is there an error message, stack trace or log line to paste?", &v.Evidence},
	}
}

// These cues find the answers that a description gives in passing.
var (
	vagueCue       = lazy.Regexp(`(?i)^(?:there(?:'s| is) an? (?:bug|problem|issue)(?: in [\w ]+)?|(?:\S+ ){1,3}(?:is|are|seems) broken|(?:\S+ ){1,3}(?:does not|doesn't) work|help|bug)\W*$`)
	expectedCue    = lazy.Regexp(`(?i)\b(?:should|expected|instead of|rather than|supposed to|ought to|want)\b.+`)
	triggerCue     = lazy.Regexp(`(?i)\b(?:when(?:ever)?|every time|each time|while|if (?:I|you|we))\b.+`)
	recencyCue     = lazy.Regexp(`(?i)\b(?:since|used to|started|began|never worked|yesterday|last (?:week|month|release)|after (?:the )?(?:upgrad|updat|deploy)\w*)\b.*`)
	environmentCue = lazy.Regexp(`(?i)\b(?:(?:in|on) (?:prod(?:uction)?|staging|CI|linux|macos|windows|android|ios|chrome|firefox|safari|docker)|locally)\b`)
	evidenceCue    = lazy.Regexp(`(?m)(?:panic|[Ee]rror|Exception|FAIL): .+`)
	failingTestCue = lazy.Regexp(`(?i)\b(?:flak|fail|hang|panic|times? out)`)
)

// ParseInterview reads the answers that a text already gives: a plain description,
// one with labels such as "Expected:", the name of a flaky Go test, or an umbrella's body.
func ParseInterview(text string) Interview {
	document, source := form.Parse(text), form.ParseSource(text)
	v := Interview{Title: source.Title}
	for _, t := range v.topics() {
		*t.answer = strings.TrimSpace(document.Field(t.labels...))
	}
	description := strings.TrimSpace(source.Symptom)
	if !vagueCue().MatchString(description) {
		v.Actual = cmp.Or(v.Actual, description)
	}
	if tests := form.GoTests(description); len(tests) == 1 && (failingTestCue().MatchString(description) || description == tests[0]) {
		v.Expected = cmp.Or(v.Expected, tests[0]+" passes every time")
		v.Trigger = cmp.Or(v.Trigger, source.Reproduction, "`"+form.GoTestCommand(tests, description)+"`")
	}
	if commands, _ := form.Commands(description, false); len(commands) > 0 && strings.Contains(description, "`") {
		v.Trigger = cmp.Or(v.Trigger, source.Reproduction, "`"+commands[0]+"`")
	}
	v.Expected = cmp.Or(v.Expected, source.Expected, expectedCue().FindString(description))
	v.Trigger = cmp.Or(v.Trigger, source.Reproduction, triggerCue().FindString(description))
	v.Recency = cmp.Or(v.Recency, recencyCue().FindString(description))
	v.Environment = cmp.Or(v.Environment, environmentCue().FindString(description))
	v.Evidence = cmp.Or(v.Evidence, evidenceCue().FindString(description))
	return v
}

// Question returns the next thing to ask, or "" once there is enough to try a
// loop: what happened, what should have, and a command that triggers it; or else
// an answer to everything.
func (v *Interview) Question() string {
	if t, ok := v.openTopic(); ok {
		return t.question
	}
	return ""
}

// Answer records the answer to the present [Interview.Question]. An empty answer
// means that the user does not know.
func (v *Interview) Answer(text string) {
	if t, ok := v.openTopic(); ok {
		*t.answer = cmp.Or(strings.TrimSpace(text), unknown)
	}
}

const unknown = "unknown"

func (v *Interview) openTopic() (topic, bool) {
	topics := v.topics()
	i := slices.IndexFunc(topics, func(t topic) bool { return *t.answer == "" })
	if i < 0 || v.Actual != "" && v.Expected != "" && form.Command(v.Trigger, false) != "" {
		return topic{}, false
	}
	return topics[i], true
}

var fillerWords = strings.Fields("a an the is are was were be been it its this that there i we my our of to in on at for and but when should")

// slugWords proposes a short name for the bug.
func (v *Interview) slugWords() string {
	const maxWords = 5
	firstLine, _, _ := strings.Cut(strings.TrimSpace(v.Actual), "\n")
	_, firstLine = form.Label(firstLine)
	words := strings.Fields(strings.ToLower(store.Redact(cmp.Or(v.Title, firstLine))))
	words = slices.DeleteFunc(words, func(word string) bool { return word == unknown || slices.Contains(fillerWords, word) })
	return strings.Join(words[:min(len(words), maxWords)], " ")
}
