package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

var (
	retryDecorator = code.AnyOf(`^@(\w+\.)*(retry\w*|on_exception)\b`)
	retryingForm   = code.AnyOf(`\b(\w+?)_?([wW]ith_?)?[rR]etr(y|ies)\(`)
	// handler runs when the step before it fails.
	handler      = code.AnyOf(`^(catch|except)\b`, `^if (err!=nil|errors\.Is\(err,)`)
	timeoutError = code.AnyOf(`\bTimeout(Exception|Error)\b`)
	callsAgain   = code.AnyOf(`\.catch\((?:async)?\(?\w*\)?=>(?:await )?(?:\w+\.)*(\w+)\(`)
	// callsOnly is a statement that is one call, made for what it does.
	callsOnly = code.AnyOf(`^(?:await )?(?:\w+\.)*(\w+)\([^{}]*\)$`)
	// wantsSuccess is a call that gives nothing but an error. Its group is the call's name.
	wantsSuccess   = code.AnyOf(`^(?:if )?err:?=(?:\w+(?:\(\))?\.)*(\w+)\(`, `^[\w.]*NoError\((?:t,)?(?:\w+(?:\(\))?\.)+(\w+)\(`, `^[\w.]*Expect\((?:\w+(?:\(\))?\.)+(\w+)\(.*\(Succeed\(`)
	sendsOnChannel = code.AnyOf(`^[\w.]+<-`)
	commandLine    = code.AnyOf(`(?i)\b(?:cli|cmd|command|sh|shell|\w+ctl|git|npm|docker)\("([^"]*)`)
	takesContext   = code.AnyOf(`^(ctx$|context\.)`)
	httpGet        = code.AnyOf(`"GET"|\bMethodGet\b`)
	httpWrite      = code.AnyOf(`(?i)\bmethod[:=]"(post|put|patch|delete)"`)
	collects       = code.AnyOf(`(?i)^(\w*(found|seen|set|list|map|vec)|\w+[^s]s)\.(insert|push\w*)$`)
)

// These match the words of a call's name.
var (
	// action is a verb that changes something.
	action = code.AnyOf(`^(must |do |try |force |async |re ?)?(send|tell|remove \w+|post|put|patch|write|create|insert|update|add|set|delete|publish|produce|submit|commit|(empty|unary) call|enqueue|schedule|append entry|save|flush|sync|subscribe|join \w+|step ?down|` +
		`click|dblclick|tap|press|type|fill|hover|focus|uncheck|select option|scroll|go back|go forward|goto|navigate|visit|reload|drag|trigger|emit|dispatch|` +
		`run|exec|execute|command|invoke|call|do|start|restart|launch|spawn|connect|dial|listen|bind|ping|probe|request|` +
		`login|register|configure|push|signal|respond|\w+ and (handle|process|send)|upload|allocate|alter|migrate|apply|deploy|move|transfer|promote|grant|txn|edit|kill|test \w+|member (add|remove|promote))\b`)
	// bookkeeping starts with such a verb but only keeps notes or waits.
	bookkeeping = code.AnyOf(`^(add|add all|add and get|set|set timeout|set (read |write )?deadline|put all|update|write (string|byte|line)|start(s with|swith| time| new)|type|call count|run until\b.*|create (task|new file|context))$`)
	setupAction = code.AnyWord(`download|rename|unlink|rmtree|rmdir|rm|remove( all| file| dir\w*|$)|install|pull|clone|mkdir`)
	// asking is an action that may just fetch an answer.
	asking        = code.AnyOf(`\b(request|fetch)\b`, `^do$`)
	runsCommand   = code.AnyWord(`run|exec|execute|command`)
	askingCommand = code.AnyOf(`^(status|get|list|ls|ps|show|inspect|describe|info|logs)\b`, `(?i)^select `)
	// question is a word that makes a call an observer wherever it stands.
	question = code.AnyWord(`has|is|exists?|compare|matches|equals?`)
	// observer is a verb that only looks, or a call that belongs to the loop itself.
	observer = code.AnyOf(`^(get|fetch|read|unmarshal|decode|parse|scan|is|has|len|size|count|list|find|query|check|verify|assert|expect|require|wait|await|poll|stat|status|load|lookup|describe|sleep|time|after|now|make|append|close|cancel|log|print|fatal|error|fail|new|to|string|if|func|(r )?(un)?lock)`)
)

func (f *file) findRetries() {
	for _, s := range f.after.all {
		switch {
		case s.Quoted, s.twin != nil && s.changedLine() == nil:
		case f.role == product:
			if s.unmatched() && s.is(loops) && s.repeatsUntilSuccess() && f.repeatedOldStep(s) != "" {
				f.doubt(Retry, s.line(), "the product now tries "+f.repeatedOldStep(s)+" again. That is sound if it is safe to repeat, and only transient errors are retried.")
			}
		case s.marksRerun(), f.gainsRerunMark(s):
			f.checkRerunMarker(s)
		case s.has(retryDecorator):
			repeatsStep := !s.subject().unmatched() || f.repeated(s.subject(), action) != ""
			if s.unmatched() && !f.inNewTest(s) && repeatsStep {
				f.ban(Retry, s.line(), "a decorator now runs the function again when it fails.")
			}
		default:
			f.checkRetryCounts(s)
			if f.role == tests && !f.inNewTest(s) {
				f.checkRepetition(s)
			}
		}
	}
}

// checkRepetition looks for each way in which s may have a step taken again.
func (f *file) checkRepetition(s *statement) {
	const repeats = " is now repeated until it works, which hides why it failed."
	if name := f.retriedInPlace(s); name != "" {
		f.ban(Retry, s.line(), name+repeats)
	}
	isNew := s.partner == nil || s.is(polls) && !s.partner.is(loops|polls)
	if !isNew || f.servesNewTests(s) {
		return
	}
	switch {
	case s.startsWith("goto") && f.jumpsBack(s):
		f.ban(Retry, s.line(), "the test now jumps back and tries again, which hides why it failed.")
	case s.has(handler) && f.secondTry(s) != "":
		f.ban(Retry, s.line(), f.secondTry(s)+" is now tried a second time when it fails.")
	case s.startsWith("if") && f.takesAgain(s) != "":
		f.ban(Retry, s.line(), f.takesAgain(s)+" is now tried a second time when it seems to have failed.")
	case f.drawsAgain(s) != "":
		f.ban(Retry, s.line(), f.drawsAgain(s)+repeats)
	case s.is(loops) && !s.repeatsUntilSuccess(), !s.is(loops) && !s.repeatsBlock():
	default:
		step, setup := f.repeated(s, action), f.repeated(s, setupAction)
		standsAlone := !s.is(loops) && !s.isOrHolds(hasPartner) && len(f.before.near(s, nearby)) == 0
		switch {
		case asking.Names(step) && s.isOrHolds(func(c *statement) bool { return httpGet.In(c.text) }):
		case asking.Names(step) && standsAlone:
			f.doubt(Retry, s.line(), "a new wait repeats "+step+". That is sound if it only observes.")
		case step != "" && !setupAction.Names(step):
			f.ban(Retry, s.line(), step+repeats)
		case setup != "":
			f.doubt(Retry, s.line(), setup+" is now retried. That is sound if it is setup and safe to repeat.")
		case f.repeatedOldStep(s) != "":
			f.ban(Retry, s.line(), f.repeatedOldStep(s)+repeats)
		case s.pollsForever():
			f.doubt(Wait, s.line(), "this poll has no bound of its own, so it may hang instead of failing.")
		}
	}
}

// retriedInPlace returns the step that s retries with no new block: by its retrying form, as
// connectWithRetry, in its own catch, or in each round of a poll that it used to precede.
func (f *file) retriedInPlace(s *statement) string {
	if plain := retryingForm.Group(s.shape); s.gained(retryingForm) && s.partner.mentions(plain) && action.Names(plain) {
		return plain
	}
	if again := callsAgain.Group(s.shape); s.gained(callsAgain) && action.Names(again) && strings.Count(s.shape, again+"(") > 1 {
		return again
	}
	poll := s.within((*statement).repeatsBlock)
	if poll == nil || poll.partner == nil || !f.onlyActs(s) {
		return ""
	}
	step := callsOnly.Group(s.shape)
	if step == "" {
		step = f.repeated(s, action)
	}
	takesStep := func(old *statement) bool { return old.mentions(step) }
	if isStep(step) && !poll.partner.holds(takesStep) && f.before.anyNear(poll, reach, func(old *statement) bool { return takesStep(old) && !old.inPoll() }) {
		return step
	}
	return ""
}

func isStep(call string) bool {
	return call != "" && !observer.Names(call) && !bookkeeping.Names(call) && !question.Names(call)
}

// onlyActs reports whether s is a plain statement that neither checks nor logs.
func (f *file) onlyActs(s *statement) bool {
	return len(s.children) == 0 && !f.mayCheck(s) && !s.has(logging) && !s.is(sleeps)
}

// jumpsBack reports whether a goto leads to an earlier label, unless that makes a poll.
func (f *file) jumpsBack(jump *statement) bool {
	above := func(test func(*statement) bool) bool {
		return f.after.anyNear(jump, reach, func(s *statement) bool { return s.at < jump.at && test(s) })
	}
	isLabel := func(s *statement) bool {
		return len(s.Tokens) > 1 && s.Tokens[1].Is(":") && jump.mentions(s.Tokens[0].Text)
	}
	return above(isLabel) && !above(having(sleeps))
}

// secondTry returns the action that a handler takes again: the one that failed
// before it, or after a timeout any.
func (f *file) secondTry(h *statement) string {
	again := f.repeated(h, action)
	if h.isOrHolds(matching(timeoutError)) && !h.inNewHelper() && !h.holds(having(asserts|fails)) {
		for s := h.sibling(); again == "" && s.unmatched() && distance(s, h) <= reach; s = s.next {
			again = f.repeated(s, action)
		}
		return again
	}
	if again != "" && f.after.anyNear(h, reach, func(s *statement) bool { return s.sibling() == h && !s.is(loops) && f.repeated(s, action) == again }) {
		return again
	}
	return ""
}

// takesAgain returns the action just before a new branch that the branch takes once more.
func (f *file) takesAgain(branch *statement) string {
	for _, c := range branch.children {
		isCopy := func(s *statement) bool { return s.text == c.text && s.sibling() == branch && s.twin != nil }
		if c.unmatched() && f.after.anyNear(branch, nearby, isCopy) {
			return f.repeated(c, action)
		}
	}
	return ""
}

// repeated returns the name of a call in s or its blocks that starts with one
// of these verbs, or nothing. It follows calls into helpers that the diff adds.
func (f *file) repeated(s *statement, verbs code.Pattern) (name string) {
	const maxHelpers = 4
	var helpers []*statement
	acts := func(c *statement) bool {
		if c.has(sendsOnChannel) && !c.startsWith("case", "return", "defer", "go") && verbs.In("send") {
			name = "a send on a channel"
		}
		if command := commandLine.Group(c.text) + httpWrite.Group(c.text); verbs.Names(command) {
			name = command
		}
		return name != "" || !c.is(declares) && c.calls(func(call code.Call) bool {
			if helper := f.change.helpers[call.Name]; helper != nil && len(helpers) < maxHelpers {
				helpers = append(helpers, helper)
			}
			isRemote := len(call.Args) > 0 && takesContext.In(code.Join(call.Args[0]))
			onlyAsks := question.Names(call.Name) || runsCommand.Names(call.Name) && slices.ContainsFunc(c.texts(), askingCommand.In)
			keepsNotes := bookkeeping.Names(call.Name) && !isRemote || collects.In(call.Receiver+"."+call.Name)
			isHarmless := onlyAsks || keepsNotes || callsPoll(call)
			if verbs.Names(call.Name) && !isHarmless {
				name = call.Name
			}
			return name != ""
		})
	}
	_ = s.isOrHolds(acts) || slices.ContainsFunc(helpers, func(h *statement) bool { return h.holds(acts) })
	return name
}

// repeatedOldStep returns a call that the old code made once, and that s now repeats:
// for its effect alone, or in a loop until there is no error.
func (f *file) repeatedOldStep(s *statement) string {
	counted := tryCounter.Names(s.shape) || f.role == tests && s.has(endless)
	untilNoError := s.is(loops) && counted && s.holds(matching(triesAgain))
	for _, c := range s.withBlocks()[1:] {
		step := callsOnly.Group(c.shape)
		ranOnce := c.stayed() && !c.twin.inside(loops|polls)
		if f.role == tests && ranOnce && f.onlyActs(c) && isStep(step) {
			return step
		}
		for call := range code.Calls(c.Tokens) {
			if s.repeatsBlock() && isStep(call.Name) && f.before.editedNear(s, nearby, func(old *statement) bool { return old.onlyWantsSuccessOf(call.Name) }) {
				return call.Name
			}
			wasMade := c.twin != nil || f.before.editedNear(s, reach, func(old *statement) bool { return old.mentions(call.Name) })
			if untilNoError && wasMade && !c.is(asserts|fails) && isStep(call.Name) {
				return call.Name
			}
		}
	}
	return ""
}

// onlyWantsSuccessOf reports whether s made a call once, and for no value. That makes it
// an action, whatever its name.
func (s *statement) onlyWantsSuccessOf(call string) bool {
	return !s.inPoll() && !s.is(polls) && wantsSuccess.Group(s.shape) == call
}
