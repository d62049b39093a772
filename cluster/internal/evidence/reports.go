package evidence

import (
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/text"
)

var (
	bugLabels  = english.NewSet("bug bugs defect regression crash flaky flake incident panic")
	wishLabels = english.NewSet("enhancement feature features question questions proposal documentation docs doc epic tracking rfc discussion roadmap " +
		"brainstorming idea meta refactor refactoring cleanup chore task wish wishlist improvement backport spam invalid")
	wishOpenings = english.NewPhrases("feature, feat, proposal, rfc, question, tracking, epic, roadmap, how, add, support, implement, document, docs, doc," +
		"chore, release, refactor, investigate, consider, allow, option to, ability to, should we, request, use, replace, remove, make, improve," +
		"migrate, upgrade, update, enable, provide, expose, include, introduce, deprecate, move, rename")
	wishPhrases = english.NewPhrases("tracking issue, project tracking, feature request, release schedule, release process, release checklist, testing guide, would be nice")
	// releaseTesting matches "v25.0 testing" and "Test 2.1.0-rc1".
	releaseTesting = regexp.MustCompile(`(?i)\d\.\d+\S*( rc\d*)? (testing|feedback)\b|^test(ing)? v?\d+\.\d`)
	// wishForms are the questions that the usual templates for a wish ask.
	wishForms = []string{"is your feature request", "describe the solution you", "describe the feature", "the feature you'd like", "what problem does this feature"}
)

// LabelledBug reports whether labels say that an item is about a defect.
func LabelledBug(labels []string) bool {
	return bugLabels.Any(english.Words(strings.Join(labels, " ")))
}

// LabelledOther reports whether labels say that an item is a feature, a question or upkeep.
func LabelledOther(labels []string) bool {
	return !LabelledBug(labels) && wishLabels.Any(english.Words(strings.Join(labels, " ")))
}

// IsBugReport reports whether an issue may describe a defect: it is labelled as
// one, or nothing in its labels, title or template says otherwise.
func IsBugReport(title, body string, labels []string) bool {
	subject := text.ParseSubject(title)
	words := english.Words(subject.Rest)
	switch {
	case releaseTesting.MatchString(subject.Rest), wishPhrases.In(words), len(words) == 0:
		return false
	case LabelledBug(labels):
		return true
	case LabelledOther(slices.Concat(labels, subject.Tags, subject.Areas)):
		return false
	}
	lower := strings.ToLower(english.Head(body, maxLine*4))
	if slices.ContainsFunc(wishForms, func(form string) bool { return strings.Contains(lower, form) }) {
		return false
	}
	return wishOpenings.Starts(words) == 0 || text.NamesFault(words) || testTrouble.Any(words)
}

// TellsOfFailure reports whether a title says that something fails.
func TellsOfFailure(title string) bool {
	words := english.Words(title)
	return text.NamesFault(words) || failureWords.Any(words) || len(Symptoms(title)) > 0
}

// workflowWords mark a label that tells an item's state or weight, not its subject.
var workflowWords = english.NewSet("bug triage triaged needs priority severity p0 p1 p2 p3 p4 stale help good size lgtm approved confirmed " +
	"pending wontfix duplicate backport release cla status failed")

// Components returns the labels that name a part of the product, in lower case.
func Components(labels []string) []string {
	var components []string
	for _, label := range labels {
		if !workflowWords.Any(english.Words(label)) {
			components = append(components, strings.ToLower(label))
		}
	}
	return components
}
