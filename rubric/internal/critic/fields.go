package critic

import (
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/outline"
)

// A field is a part of a plan. Its topic is generous on purpose: a statement is
// called missing only where nothing could be it, and the judge reads the rest.
type field struct {
	name         string
	label, topic *regexp.Regexp
}

func newField(name, label, topic string) *field {
	return &field{name, regexp.MustCompile(`(?i)\b(?:` + label + `)\b`), regexp.MustCompile(`(?i)` + strings.ReplaceAll(topic, " ", `\s+`))}
}

const (
	mainBranch = `main|master|trunk|mainline|develop|upstream|head|default branch`
	workItem   = `(?:tickets?|issues?|prs?|mrs?|(?:pull|merge) requests?|work|reports?|bugs?)\b`
	someWords  = `(?:\S+ ){0,4}`
)

var (
	observabilityField = newField("observability", `observability|(?:reach|to|for) 5|instrumentation|(?:extra|more) logging`,
		`observability|instrument|(?:reach|get|rais|tak|mak|bring|mov|lift|for)\w* `+someWords+`(?:5/5|5 |five|certain)|to be (?:sure|certain)|`+
			`would (?:\w+ )?(?:confirm|settle|prove|clinch|show|tell)|(?:last|missing|fifth) point|\b(?:add|will|would) `+someWords+`(?:log|trac|metric|record|captur)`)
	confidenceField = newField("confidence", `confidence|certainty|how (?:sure|confident)`, `confiden|certain|\bsure\b|\b(?:[0-5]|one|two|three|four|five)\W*(?:/|of|out of|in)\W*(?:5|five)\b`)
	mainField       = newField("main", mainBranch+`|freshness|current status|still (?:broken|failing|happening)`, `\b(?:`+mainBranch+`|tip|latest (?:commit|build|code))\b`)
	dedupField      = newField("dedup", `de-?dup\w*|dup(?:e|licate)s?|overlap\w*|(?:open|existing|in.flight|competing) `+workItem+`|anyone else|already (?:tracked|reported|filed)|(?:tracker|ticket|backlog) (?:search|check)`,
		`de-?dup|\bdupes?\b|\b(?:no|any|for|a|not|possible) duplicates?(?:[.,;)]| (?:of|found|exists?|in|was|were|`+workItem+`)|$)|duplicates? (?:search|check|of)|`+
			`\b(?:open|in.flight|existing|other|matching|similar|overlapping) `+someWords+workItem+`|`+workItem+` `+someWords+`open\b|`+
			`\b(?:search|look|check|quer|scan|comb|went)\w* `+someWords+`(?:tracker|backlog|board|linear|jira|github|gitlab|`+workItem+`)|\b(?:tracker|backlog)\b|`+
			`\bno (?:\w+ )?open `+someWords+`changes?\b|(?:nobody|no one|anyone|someone|nothing) (?:else )?(?:is |has )?(?:working|filed|reported|open)|existing fix|related `+workItem)
	priorField = newField("prior", `(?:prior|previous|earlier|past|failed) (?:\w+ )?(?:attempts?|fix(?:es)?|work|tickets?|art)|history|tried`,
		`\b(?:prior|previous\w*|earlier|tried|attempts?|merged|came back|recurr\w*)\b`)
	chainField = newField("chain", `chain|caus\w+|why|diagnosis|mechanism|rca|analysis|sequence|step by step|explanation|hypothesis`,
		`caus|\b(?:chain|why|since|so|due to|reason|culprit|therefore|leads? to|results? in|comes? from|race|mechanism|when|while|which|wrong)\b|→|->|\.\w+:\d`)
	fixField = newField("fix", `fix|changes?|solution|remed\w+|resolution|approach|patch|proposal|implementation|mitigation|disposition|recommendation|(?:^|the |action )plan|decision`, "")

	// fields are tried in order, so that "Validation plan" is not the fix.
	fields = []*field{
		newField("refused", `alternatives?|rejected|ruled out|non.goals?|out of scope|not (?:do|doing|proposed)`, ""),
		newField("siblings", `siblings?|cross.repo|other repo\w*`, ""),
		newField("risk", `risks?|caveats?|rollback`, ""),
		observabilityField, confidenceField, mainField, dedupField, priorField, chainField,
		newField("validation", `validat\w+|verif\w+|test(?:ing)? plan|acceptance`, ""),
		newField("evidence", `evidence|proof|art[ie]facts?|repro\w*|findings?|experiment`, ""),
		newField("symptom", `symptoms?|failure|problem|background|context`, ""),
		fixField,
	}
)

// A Field holds a team's own words for a part of a plan: its headings, and what
// marks it in prose.
type Field struct {
	Name   string  `yaml:"name"`
	Labels Phrases `yaml:"labels,omitempty"`
	Says   Phrases `yaml:"says,omitempty"`
}

// fieldNamed returns the field that a rubric calls by this name, or nil.
func fieldNamed(name string) *field {
	if strings.EqualFold(name, "cause") {
		return chainField
	}
	if i := slices.IndexFunc(fields, func(f *field) bool { return strings.EqualFold(f.name, name) }); i >= 0 {
		return fields[i]
	}
	return nil
}

// fieldOf returns the name of the field that a label starts, or "".
func (b *Book) fieldOf(label string) string {
	const mostWords = 8
	if label == "" || len(strings.Fields(label)) > mostWords {
		return ""
	}
	for _, f := range fields {
		if f.label.MatchString(label) {
			return f.name
		}
	}
	for _, own := range b.Fields {
		if b.sentence(outline.Passage{Text: label}).has(own.Labels) {
			return fieldNamed(own.Name).name
		}
	}
	return ""
}

// placeholder matches what a template leaves, and what means "not yet".
var placeholder = regexp.MustCompile(`(?is)^\W*(?:(?:tb[dac]|todo|to do|to be \w+|pending|fill (?:me |this )?in|[nx_?\]]* ?/ ?5|x+)\W*)?$|` +
	`^[*_ ]*(?:<[^>]*>|\{\{.*\}\}|\[[^\]]*\])(?:[^<]{0,20}<[^>]*>)*\W*$`)

func isBlank(s outline.Passage) bool {
	return placeholder.MatchString(s.Text) && !strings.Contains(s.Text, "://")
}

// directlyUnder returns what is written in a field, and in no field within it.
func (p *pass) directlyUnder(f *field) []outline.Passage {
	return slices.DeleteFunc(slices.Clone(p.passages), func(s outline.Passage) bool { return s.Field() != f.name || isBlank(s) })
}

// statement returns all that is in a field, or is on its topic.
func (p *pass) statement(f *field) (found []outline.Passage) {
	var own Phrases
	for _, team := range p.book.Fields {
		if fieldNamed(team.Name) == f {
			own = append(own, team.Says...)
		}
	}
	for i, s := range p.passages {
		if s.Text == "" && hasValue.MatchString(s.Label) {
			s.Text, s.Label = s.Label, "" // a heading such as "Confidence 4/5"
		}
		labelled := p.passages[i].Label + ": " + s.Text
		if s.Text == "" && i+1 < len(p.passages) && p.passages[i+1].Label == "" {
			s.Text, s.Line = p.passages[i+1].Text, p.passages[i+1].Line // a heading may name two fields
		}
		onTopic := !s.Code && (f.topic.MatchString(labelled) || len(own) > 0 && p.book.sentence(s).has(own))
		if !isBlank(s) && (s.Under(f.name) || onTopic) {
			found = append(found, s)
		}
	}
	return found
}

var hasValue = regexp.MustCompile(`[0-4]\W*(?:/|of)|\d{4}|(?i:confidence\W+5)`)

// require returns a field's statement, and reports it missing if there is none.
func (p *pass) require(f *field, reason string) []outline.Passage {
	statement := p.statement(f)
	if len(statement) == 0 {
		p.find(MissingStatement, outline.Passage{}, reason)
	}
	return statement
}
