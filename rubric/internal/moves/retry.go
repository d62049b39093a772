package moves

import (
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// goWhile is a Go loop with only a condition, which may compare but not assign.
const goWhile = `^for[ !]([^=;]|[!=<>]=)*\{`

var (
	flakyTag       = code.AnyOf(`(?i)^@Tag\(("|\w+\.)flaky"?\)`)
	retryDecorator = code.AnyOf(`^@(\w+\.)*(retry\w*|on_exception)\b`)
	// runnerOptions is a statement in which "retries" counts runs of a test.
	runnerOptions = code.AnyOf(`\.configure\(`, `\bdefineConfig\(`, `^(it|test|describe)\b`, `^\}?,?\{retr`)
	// retryCount names a number of tries, and notACount something else about them.
	retryCount = code.AnyWord(`retry|retries|reruns?|attempts|tries|max runs|run mode`)
	notACount  = code.AnyWord(`delay|backoff|interval|timeout|wait|sleep|ms|millis|seconds|after|period|expected|want|got|actual`)
	tryCounter = code.AnyWord(`retry|retries|attempts?|tries|try`)
	// bounded is the header of a loop that runs a number of times or for a time,
	// and not over data.
	bounded = code.AnyOf(
		`^(for|do)\{`, `^while\b`, `^for[( ].*;.*;`, `^for (\w+:=)?range [\w.]+\{`, goWhile, `^for \w+ in (x?range|count|\w*[rR]etry\w*)\(`, `^for\(\w+(<-| in )\d`, `^repeat\(`)
	exit       = code.AnyOf(`(^|[){:])(break|return)\b`)
	deadlineOf = code.AnyWord(`deadline|timeout|now|since|time|end|elapsed|attempts?|retry|retries|tries|max|until|millis|monotonic`)
	// action is a verb that changes something, at the start of a call's name.
	action = code.AnyOf(`^(must |do |try |force |re ?)?(send|post|put|patch|write|create|insert|update|add|set|delete|publish|produce|submit|commit|(empty|unary) call|enqueue|schedule|append entry|save|flush|sync|subscribe|join cluster|step ?down|` +
		`click|dblclick|tap|press|type|fill|hover|focus|uncheck|select option|scroll|go back|go forward|goto|navigate|visit|reload|drag|trigger|emit|dispatch|` +
		`run|exec|execute|command|invoke|call|do|start|restart|launch|spawn|connect|dial|listen|bind|ping|probe|request|fetch|` +
		`login|register|configure|push|signal|respond|\w+ and (handle|process|send)|upload|allocate|alter|apply|deploy|move|transfer|promote|grant|txn|edit|kill|test \w+|member (add|remove|promote))\b`)
	// bookkeeping starts with such a verb but only keeps notes or waits.
	bookkeeping = code.AnyOf(`^(add|add all|add and get|set|set timeout|set (read |write )?deadline|put all|update|write (string|byte|line)|start(s with|swith| time| new)|type|call count|run until\b.*|create (task|new file|context))$`)
	collects    = code.AnyOf(`(?i)^(\w*(found|seen|set|list|map|vec)|\w+[^s]s)\.(insert|push\w*)$`)
	setupAction = code.AnyOf(`\b(download|rename|unlink|rmtree|rmdir|rm|remove( all)?|install|pull|clone|mkdir)\b`)
)

func (f *file) findRetries() {
	for _, s := range f.after.edited {
		switch {
		case s.Quoted:
		case f.role != product && s.marksRerun():
			f.checkRerunMarker(s)
		case f.role == runner:
			f.checkRetryCounts(s)
		case f.role == tests && s.has(retryDecorator):
			repeatsStep := !s.subject().unmatched() || f.repeated(s.subject(), action) != ""
			if s.unmatched() && !f.inNewTest(s) && repeatsStep {
				f.ban(Retry, s.line(), "a decorator now runs the function again when it fails.")
			}
		case f.role == tests && s.startsWith("goto"):
			f.checkJumpBack(s)
		case f.role == tests:
			f.checkRetryCounts(s)
			f.checkRepetition(s)
			f.checkRetryingVariant(s)
			f.checkStepInOldPoll(s)
		case s.is(loops) && s.unmatched() && s.repeatsUntilSuccess():
			if name := f.repeatedOldStep(s); name != "" {
				f.doubt(Retry, s.line(), "the product now tries "+name+" again. That is sound if it is safe to repeat, and only transient errors are retried.")
			}
		}
	}
	for _, s := range f.after.all {
		if s.twin == nil || f.role != tests || s.changedLine() == nil {
			continue
		}
		f.checkStepMovedIntoPoll(s)
		if s.has(f.lang.Rerun) && movedToAnotherTest(s) {
			f.ban(Retry, s.line(), "the test is now run again when it fails, whatever the cause.")
		}
	}
}

var callsAgain = code.AnyOf(`\.catch\((?:async)?\(?\w*\)?=>(?:await )?(?:\w+\.)*(\w+)\(`)

var retrySuffix = code.AnyOf(`^(\w+?)_?([wW]ith_?)?[rR]etr(y|ies)$`)

// checkRetryingVariant looks for an action that gives way to its retrying form, as
// connect does to connectWithRetry.
func (f *file) checkRetryingVariant(s *statement) {
	for call := range code.Calls(s.Tokens) {
		if callsAgain.Group(s.shape) == call.Name && action.Names(call.Name) && s.gained(callsAgain) && strings.Count(s.shape, call.Name+"(") > 1 {
			f.ban(Retry, s.line(), call.Name+" is now tried a second time when it fails.")
		}
		plain := retrySuffix.Group(call.Name)
		if plain != "" && s.partner.mentions(plain) && !s.partner.mentions(call.Name) && action.Names(plain) {
			f.ban(Retry, s.line(), repeatedReason(plain))
		}
	}
}

// checkStepInOldPoll looks for a step that the test took before a poll, and now
// takes again in each of its rounds.
func (f *file) checkStepInOldPoll(s *statement) {
	poll := s.within((*statement).repeatsBlock)
	isNewStep := s.partner == nil && !s.is(asserts|sleeps|fails) && !s.has(logging)
	if !isNewStep || poll == nil || poll.partner == nil {
		return
	}
	for call := range code.Calls(s.Tokens) {
		isStep := action.Names(call.Name) || s.startsWith(call.Name) && !observer.Names(call.Name)
		if isStep && !bookkeeping.Names(call.Name) && !poll.partner.holds(func(c *statement) bool { return c.mentions(call.Name) }) &&
			f.after.anyNear(poll, reach, func(before *statement) bool {
				return before.at < poll.at && before.partner != nil && before.mentions(call.Name) && !before.inPoll()
			}) {
			f.ban(Retry, s.line(), repeatedReason(call.Name))
		}
	}
}

// callsOnly is a statement that is one call, made for what it does.
var callsOnly = code.AnyOf(`^(?:await )?(?:\w+\.)*(\w+)\([^{}]*\)$`)

// checkStepMovedIntoPoll looks for a step that was taken once, and is now in a poll that was there.
func (f *file) checkStepMovedIntoPoll(s *statement) {
	poll, name := s.parent, callsOnly.Group(s.shape)
	if name == "" || poll == nil || poll.twin == nil || !poll.repeatsBlock() {
		return
	}
	isStep := !f.mayCheck(s) && !observer.Names(name) && !s.has(logging)
	if isStep && !s.twin.inPoll() && distance(s, s.twin) <= reach {
		f.ban(Retry, s.line(), repeatedReason(name))
	}
}

// checkRepetition looks at what a new loop, retry helper or catch repeats.
func (f *file) checkRepetition(s *statement) {
	if s.partner != nil && (s.partner.is(loops|polls) || !s.is(polls)) || f.inNewTest(s) {
		return
	}
	switch {
	case s.inNewHelper() && len(f.before.edited) == 0 && !f.calledFromOldCode(s):
		return
	case s.startsWith("catch", "except"), s.has(onError):
		f.checkSecondTry(s)
		return
	case f.drawsAgain(s) != "":
		f.ban(Retry, s.line(), repeatedReason(f.drawsAgain(s)))
		return
	case s.is(loops) && !s.repeatsUntilSuccess() && !f.loopsOnOldCheck(s), !s.is(loops) && !s.repeatsBlock():
		return
	}
	if name := f.repeated(s, action); f.probesReadiness(s, name) {
		f.doubt(Retry, s.line(), "a new wait repeats "+name+". That is sound if it only observes.")
	} else if name != "" && !setupAction.Names(name) {
		f.ban(Retry, s.line(), repeatedReason(name))
	} else if name := f.repeated(s, setupAction); name != "" {
		f.doubt(Retry, s.line(), fmt.Sprintf("%s is now retried. That is sound if it is setup and safe to repeat.", name))
	} else if name := f.repeatedOldStep(s); name != "" {
		f.ban(Retry, s.line(), repeatedReason(name))
	} else if s.pollsForever() {
		f.doubt(Wait, s.line(), "this poll has no bound of its own, so it may hang instead of failing.")
	}
}

// calledFromOldCode reports whether a function that was there before now calls
// the new helper around s.
func (f *file) calledFromOldCode(s *statement) bool {
	if f.newInOldCode == nil {
		f.newInOldCode = map[string]bool{}
		for _, caller := range f.after.edited {
			if !caller.is(declares) && !caller.inNewHelper() && !f.inNewTest(caller) {
				for call := range code.Calls(caller.Tokens) {
					f.newInOldCode[call.Name] = true
				}
			}
		}
	}
	return s.within(func(p *statement) bool { return p.is(declares) && f.newInOldCode[p.declaredName()] }) != nil
}

// asking is an action that may just fetch an answer.
var asking = code.AnyWord(`request|fetch`)

// probesReadiness reports whether s is a poll that is put between old lines and
// asks for something, so that no step of the old test is repeated.
func (f *file) probesReadiness(s *statement, call string) bool {
	return asking.Names(call) && !s.is(loops) && !s.isOrHolds(hasPartner) &&
		!f.before.editedNear(s, nearby, anything)
}

// repeated returns the name of a call in s or its blocks that starts with one
// of these verbs, or nothing. It follows calls into helpers that the diff adds.
func (f *file) repeated(s *statement, verbs code.Pattern) (name string) {
	var helpers []*statement
	acts := func(c *statement) bool {
		if c.has(sendsOnChannel) && !c.startsWith("case", "return", "defer", "go") && verbs.In("send") {
			name = "a send on a channel"
			return true
		}
		for call := range code.Calls(c.Tokens) {
			words := code.Words(call.Name)
			if helper := f.change.helpers[call.Name]; helper != nil && len(helpers) < maxHelpers && !slices.Contains(helpers, helper) {
				helpers = append(helpers, helper)
			}
			isHarmless := bookkeeping.In(words) || collects.In(call.Receiver+"."+call.Name) || callsPoll(call)
			if (verbs.In(words) || verbs.In(commandOf(call))) && !isHarmless && !c.is(declares) {
				name = call.Name
				return true
			}
		}
		return false
	}
	if s.isOrHolds(acts) || slices.ContainsFunc(helpers, func(h *statement) bool { return h.holds(acts) }) {
		return name
	}
	return ""
}

var commandRunner = code.AnyOf(`(?i)^(cli|cmd|command|sh|shell|\w+ctl|git|npm|docker)$`)

// commandOf returns the words of the sub-command in a call such as cli("kill-all").
func commandOf(call code.Call) string {
	if !commandRunner.In(call.Name) || len(call.Args) == 0 || call.Args[0][0].Kind != code.String {
		return ""
	}
	return code.Words(call.Args[0][0].Text)
}

// observer is a verb that only looks, or a call that belongs to the loop itself.
var observer = code.AnyOf(`^(get|read|is|has|len|size|count|list|find|query|check|verify|assert|expect|require|wait|await|poll|stat|status|load|lookup|describe|sleep|time|after|now|make|append|close|cancel|log|print|fatal|error|fail|new|to|string|if|func)`)

// repeatedOldStep returns a call that the old code made once, and that a loop
// now makes until there is no error.
func (f *file) repeatedOldStep(loop *statement) (name string) {
	handlesErrors := func(c *statement) bool { return c.has(triesAgain) || c.startsWith("catch", "except") }
	counted := tryCounter.Names(loop.shape) || f.role == tests && loop.has(endless)
	if !loop.is(loops) || !counted || !loop.holds(handlesErrors) {
		return ""
	}
	loop.holds(func(c *statement) bool {
		for call := range code.Calls(c.Tokens) {
			mentioned := func(old *statement) bool { return old.mentions(call.Name) }
			if !c.is(asserts|fails) && !observer.Names(call.Name) && (c.twin != nil || f.before.editedNear(loop, reach, mentioned)) {
				name = call.Name
				return true
			}
		}
		return false
	})
	return name
}

const maxHelpers = 4

var sendsOnChannel = code.AnyOf(`^[\w.]+<-`)

func repeatedReason(name string) string {
	return name + " is now repeated until it works, which hides why it failed."
}
