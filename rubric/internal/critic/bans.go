package critic

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/outline"
)

// bans are the rules that any fix can break.
var bans = []Rule{
	{
		ID: "B1", Title: "naked retry", from: Diff, check: (*pass).bannedCode,
		Text: "a retry that does not tell transient failures from real ones, or that repeats something unsafe to repeat. " +
			"Re-running a test or a job is one, and so is an action inside a polling loop.",
		Says:   Phrases{"$retry-word", "on each|every pass|attempt|poll|round", "until pass|green|succeed"},
		Except: Phrases{"$negator $retry-word", "$retry-word off|disabled"},
		Excuse: Phrases{"transient|idempotent|retryable|classified|classifier", "safe|harmless repeat|$retry-word", "$retry-word only", "only $retry-word"},
	},
	{
		ID: "B2", Title: "longer wait", from: Diff, check: (*pass).bannedCode,
		Text:   "a longer timeout or an added sleep, with no account of why the operation is rightly that slow. The bound of a new wait for a signal is not one.",
		Says:   Phrases{"$sleep", "$raise $time-limit", "$time-limit $raise", "more|extra time|headroom"},
		Except: Phrases{"$negator $sleep|$time-limit"},
		Excuse: Phrases{"legitimately|rightly|inherently|genuinely|backoff|p95|p99|percentile|median|measured|sla|slo", "by design", "take second|minute|long"},
	},
	{
		ID: "B3", Title: "weaker assertion", from: Diff, check: (*pass).bannedCode,
		Text: "an assertion removed, weakened or bypassed, with no proof that it was wrong: " +
			"a broader matcher, a wider tolerance, a forced click, a swallowed error, a test that is skipped or no longer blocks.",
		Says:   Phrases{"$weaken $assertion", "$assertion $weaken", "$set-aside test|spec|case", "$overlook error|exception|failure", "force click|true"},
		Except: Phrases{"$negator $weaken|$set-aside|$overlook|force"},
		Excuse: Phrases{"$assertion|test wrong|incorrect|obsolete|redundant", "wrong|incorrect|redundant|duplicate $assertion|test", "not|never|no guarantee|promise", "already cover", "stricter|tighten|unspecified"},
	},
	{
		ID: "B4", Title: "test-only fix for a fault elsewhere",
		Text: "the diagnosis blames a fault in setup, data, a service or the product, and the fix edits only the test, so the fault stays. " +
			"It does not apply where the fault is the test's own, such as not waiting for work that is asynchronous by design, nor to a class C fix with its justification.",
	},
	{
		ID: "B5-dedup", Title: "duplicate work", check: (*pass).duplicates,
		Text: "another open ticket or pull request already covers the mechanism, and the plan is not a D2. " +
			"Missing statement: the result of a search of open tickets or pull requests.",
	},
	{
		ID: "B5-prior-attempts", Title: "repeated attempt", check: (*pass).priorAttempts,
		Text: "the same mechanism was merged before, and the flake came back. A shared symptom is not enough. " +
			"After two or more merged fixes that failed, of any mechanism, the plan needs a human. " +
			"Missing statement: earlier tickets for this flake are linked or mentioned, and the plan does not say what they tried.",
	},
	{
		ID: "B6", Title: "low confidence", check: (*pass).confidence,
		Text: "a code fix at confidence 2/5 or lower, where only instrumentation is allowed. " +
			"Missing statement: a confidence out of 5 and, under 5/5, the observability that would reach 5/5.",
	},
	{
		ID: "B7", Title: "stale diagnosis", from: Description, check: (*pass).mainStatus,
		Text: "the flake is already fixed on the main branch and the fix is not a D3, or main was last checked too long ago. " +
			"Missing statement: the current status of main.",
	},
	{
		ID: "B8", Title: "unfinished causal chain", check: (*pass).causalChain,
		Text: "the causal chain ends at a symptom (a status code, a timeout, a missing element), or claims more confidence than its end allows. " +
			"At a cause cited by file and line, config key or log line it allows 4/5, and 5/5 only if inducing that cause reproduced the failure. " +
			"Broken off, naming where the evidence ran out, it allows 2/5. " +
			"At a harness contract in named code, for C1 and C2 only and with proof that the action never began, it allows 3/5, or 4/5 with a product cause ruled out. " +
			"Missing statement: a chain of steps from the symptom to its cause, under any heading. Naming a cause is not a chain. D1 to D4 need none.",
	},
	{
		ID: SiblingRule, Title: "sibling repositories",
		Text: "Missing statement: where the mechanism is shared with sibling repositories, what was searched and found there, and a linked ticket for each match.",
	},
}

// SiblingRule applies only where a team has named its sibling repositories.
const SiblingRule = "C6"

// words are the lists that the phrases use, and that a team can add to.
var words = map[string]Phrases{
	"negator":    {"not|no|never|neither|without|dont|avoid|instead-of|rather-than"},
	"retry-word": {"retry|rerun|re-run|reattempt|again"},
	"sleep":      {"sleep|pause|waitForTimeout", "add delay"},
	"time-limit": {"timeout|deadline|time-limit"},
	"raise":      {"raise|increase|extend|bump|double|longer"},
	"weaken":     {"weaken|loosen|relax|widen|soften|broaden|remove|drop|delete"},
	"assertion":  {"assert|assertion|expectation|matcher|tolerance|threshold"},
	"set-aside":  {"skip|disable|quarantine|mute|xfail"},
	"overlook":   {"swallow|suppress|ignore"},
}

// bannedCode rejects a move in the fix's code, unless it may be justified, or
// shown for another reason than to propose it.
func (p *pass) bannedCode() {
	for _, m := range p.moves {
		switch {
		case m.rule != p.rule.ID:
		case m.certain && !slices.Contains(p.report.Excused, m.rule):
			p.find(Violation, m.at, m.reason)
		default:
			p.find(Hint, m.at, "if this code is proposed: "+m.reason)
		}
	}
}

func (p *pass) duplicates() {
	p.require(dedupField, "the plan gives no result of a search for duplicates.")
	if fix := p.directlyUnder(fixField); len(p.Twins) > 0 && len(fix) > 0 {
		p.find(Violation, fix[0], "the same plan is already open as "+strings.Join(p.Twins, ", ")+".")
	}
}

func (p *pass) priorAttempts() {
	if len(p.Earlier) > 0 {
		p.require(priorField, "the plan has no Prior attempts, and links to "+strings.Join(p.Earlier, ", ")+".")
	}
	if len(p.Merged) > 1 {
		p.find(Unsure, outline.Passage{}, "the flake came back after each of "+strings.Join(p.Merged, ", ")+", so a person must decide.")
	}
}

func (p *pass) confidence() {
	statement := p.require(confidenceField, "the plan does not state its confidence out of 5.")
	score, at := highestScore(statement)
	if at.Text == "" {
		return
	}
	const tooLow, certain = 2, 5
	if score <= tooLow && p.changesCode() {
		p.find(Violation, at, fmt.Sprintf("a code fix at confidence %g/5, where only instrumentation is allowed.", score))
	} else if score <= tooLow {
		p.find(Hint, at, "at this confidence the fix may only add instrumentation.")
	}
	if score < certain && len(p.statement(observabilityField)) == 0 && !p.fixMentions(instrumentation) {
		p.find(MissingStatement, at, fmt.Sprintf("the plan states confidence %g/5 and has no observability to reach 5/5.", score))
	}
}

var (
	instrumentation = regexp.MustCompile(`(?i)instrument|diagnos|telemetry|observ|\b(log(s|ging|ged)?|trac(e|es|ing)|metrics?|record\w*|captur\w*|dump\w*|print\w*|emit\w*|attach\w*|collect\w*|spans?)\b`)
	noCode          = regexp.MustCompile(`(?i)\bno (\w+ )?(code|change|fix|patch|action)|\b(nothing|none|clos(e|ing)|duplicate|hand\w*[ -]?(\w+ ){0,2}(off|over|to)|already fixed|incident|outage|owners?|vendor|[CD][1-5])\b`)
)

// changesCode is true only if that is sure: a judge said so, or the fix has no
// word of anything else.
func (p *pass) changesCode() bool {
	if len(p.Classes) > 0 {
		return slices.ContainsFunc(p.Classes, func(id string) bool { return !p.book.Rule(id).NoCode })
	}
	return len(p.directlyUnder(fixField)) > 0 && !p.fixMentions(instrumentation) && !p.fixMentions(noCode)
}

func (p *pass) fixMentions(topic *regexp.Regexp) bool {
	return slices.ContainsFunc(p.proposal(), func(s outline.Passage) bool { return topic.MatchString(s.Text) })
}

func (p *pass) mainStatus() {
	statement := p.require(mainField, "there is no current status of the main branch.")
	switch age, at, sure := lastChecked(statement, p.Now); {
	case age > p.book.MainCheckDays && sure:
		p.find(Violation, at, fmt.Sprintf("the main branch was last checked %d days ago, and the limit is %d.", age, p.book.MainCheckDays))
	case age > p.book.MainCheckDays:
		p.find(Hint, at, fmt.Sprintf("the latest date here is %d days old, which is too old if it is that of the check.", age))
	case age < -1: // a day allows for time zones
		p.find(Hint, at, "this date is in the future.")
	}
}

func (p *pass) causalChain() {
	if !p.fixMentions(noCode) {
		p.require(chainField, "the plan has no causal chain.")
	}
}
