package evidence

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/text"
)

// A Message is an error message, an error's or a test's name, or a stack frame.
type Message struct {
	// Words are its lower-cased words, with "#" for each number, address or ID.
	Words []string
	// Literal is its longest part that holds none of those, as it was written.
	Literal string
}

const (
	maxMessages     = 12
	maxMessageWords = 16
	minMessageWords = 3
	maxLine         = 400
	variable        = "#"
)

var (
	// failureWords make a quoted string or a line of output an error message.
	failureWords = english.NewSet("error err errors exception panic panics panicked fatal fail fails failed failing failure cannot unable invalid unexpected " +
		"mismatch timeout timed refused denied exceeded undefined illegal corrupt corrupted assertion missing unknown unsupported deadlock overflow " +
		"stale expired aborted not status crash crashes")
	// reportingWords introduce what a program said.
	reportingWords = english.NewSet("says said log logs logged output message throws raises raised prints printed shows get getting got see seeing seen reports")
	// sentenceWords tell a quoted message from a quoted command or name.
	sentenceWords = english.NewSet("is was has no already too must bad busy unavailable")
	commandNames  = english.NewSet("git go npm npx pnpm yarn make curl docker python python3 pip cargo mvn gradle kubectl")
	// labels introduce a message when a colon follows, or in capitals.
	labels = english.NewSet("error err panic fatal exception failure failed assertion")
	// proseJoints are where a sentence goes on after an error that it does not quote.
	proseJoints = english.NewSet("when whenever while after again since because if but which still every")
	// statusWords come before a number that tells one cause from another.
	statusWords = english.NewSet("status code http errno signal")
)

// saysSomething reports whether m is a name, or has two words that carry meaning,
// one of which says more than "Assertion failed" or "error code" does.
func (m Message) saysSomething() bool {
	meaningful, specific := 0, false
	for _, word := range m.Words {
		if len(word) > 2 && !stopWords[word] {
			meaningful, specific = meaningful+1, specific || !failureWords[word] && !statusWords[word]
		}
	}
	return m.Literal != "" && specific && meaningful >= min(2, len(m.Words))
}

// A reader collects the messages of a text, line by line.
type reader struct {
	found []Message
	// fenced is true in a code block, and announced until its first line if the
	// line above it spoke of a failure or of output.
	fenced, announced bool
	framed            bool
	// source is true after a Python frame, whose next line is code.
	source bool
}

// Messages returns the error messages that s quotes.
func Messages(s string) []Message {
	var r reader
	for line := range strings.Lines(s) {
		if len(r.found) >= maxMessages {
			break
		}
		r.read(line)
	}
	return r.found
}

func (r *reader) add(m Message, fewestWords int) {
	if len(m.Words) >= fewestWords && m.saysSomething() && !slices.ContainsFunc(r.found, func(f Message) bool { return slices.Equal(f.Words, m.Words) }) {
		r.found = append(r.found, m)
	}
}

func (r *reader) read(line string) {
	line, quoted := strings.CutPrefix(line, "> ")
	indented := strings.HasPrefix(line, "  ") && !strings.Contains(line, "Error: ")
	output := r.fenced || strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")
	line = strings.TrimSpace(english.Head(line, maxLine))
	isSource := r.source
	r.source = strings.HasPrefix(line, `File "`)
	inTraceback := r.source || isSource && indented
	if line == "" || inTraceback || isBoilerplate(line) {
		return
	}
	if strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`") {
		r.fenced = !r.fenced
		return
	}
	words := english.Words(line)
	announced := r.announced && r.fenced
	failed := failureWords.Any(words)
	r.announced = !r.fenced && (failed || reportingWords.Any(words))
	if name := frame(line); name != "" {
		if !r.framed { // deeper frames are shared by unrelated failures
			r.add(message(name, false), 1)
		}
		r.framed = true
		return
	}
	for at, token := range english.Tokens(line) {
		if isErrorName(token) || isTestName(line, at, token) {
			r.add(message(token, false), 1)
		}
	}
	if r.readLabelled(line, output) || r.readQuoted(line, failed || r.announced) || isMarkupOrCode(line) {
		return
	}
	logged := failed && (output || looksLogged(line, words))
	quotedSentence := (r.fenced || quoted) && sentenceWords.Any(words)
	if logged || quotedSentence || announced && !isCommand(line) {
		r.add(message(line, false), minMessageWords)
	}
}

// boilerplate is what tools print around any failure.
var boilerplate = []string{
	"Traceback (most recent", "make: ", "make[", "recipe for target", "ninja: build stopped", "npm ERR!", "exit status", "exited with", "exit code",
	"During handling of the above", "error generated", "errors generated", "Build FAILED", "BUILD FAIL", "FAIL\t", "raise ",
}

func isBoilerplate(line string) bool {
	return slices.ContainsFunc(boilerplate, func(mark string) bool { return strings.Contains(line, mark) })
}

// readLabelled reads what follows "error:", "KeyError:" or "[ERROR]".
func (r *reader) readLabelled(line string, output bool) bool {
	for at, token := range english.Tokens(line) {
		after, colon := strings.CutPrefix(line[at+len(token):], ": ")
		isType := len(token) > len("Error") && (strings.HasSuffix(token, "Error") || strings.HasSuffix(token, "Exception"))
		if labelled := colon && (isType || labels[strings.ToLower(token)]) || isBareLabel(line[:at], token); !labelled {
			continue
		}
		if m := message(untilClosed(line[:at], after), !output); len(m.Words) >= minMessageWords {
			r.add(m, minMessageWords)
		} else if isType && len(m.Words) > 0 {
			r.add(message(untilClosed(line[:at], line[at:]), !output), 2)
		} else {
			r.add(message(untilClosed(line[:at], line[at:]), !output), minMessageWords)
		}
		return true
	}
	return false
}

// readQuoted reads the quoted sentences of a line, and any other quoted words
// if the line speaks of a failure or of output.
func (r *reader) readQuoted(line string, introduced bool) bool {
	if !strings.ContainsAny(line, "`\"'“") {
		return false
	}
	before := len(r.found)
	line = strings.ReplaceAll(strings.ReplaceAll(line, "“", `"`), "”", `"`)
	for _, quote := range quoteMarks(line) {
		pieces := strings.Split(line, quote)
		for i := 1; i < len(pieces)-1; i += 2 {
			citesSubject := strings.HasSuffix(pieces[i-1], " (") // abc1234 ("its subject")
			isPhrase := strings.Contains(pieces[i], " ") && !isCommand(pieces[i]) && !citesSubject
			if isPhrase && (introduced || sentenceWords.Any(english.Words(pieces[i]))) {
				r.add(message(pieces[i], false), minMessageWords)
			}
		}
	}
	return len(r.found) > before
}

// quoteMarks counts the apostrophe as one only in Rust's "panicked at '…'".
func quoteMarks(line string) []string {
	if strings.Contains(line, "panicked at '") {
		return []string{"'"}
	}
	return []string{"`", `"`}
}

// isBareLabel knows the labels that need no colon: a log's level, and "I get the error …".
func isBareLabel(before, token string) bool {
	reported := token == "error" && strings.HasSuffix(before, " the ") && reportingWords.Any(english.Words(before))
	return reported || token == "ERROR" || token == "FATAL"
}

func isCommand(s string) bool {
	first, _, _ := strings.Cut(s, " ")
	words := english.Words(s)
	isTerse := len(words) <= minMessageWords && s == strings.ToLower(s) && !failureWords.Any(words) && !sentenceWords.Any(words) && !text.NamesFault(words)
	return commandNames[first] || first == "$" || strings.Contains(s, " -") || isTerse
}

func isMarkupOrCode(line string) bool {
	return strings.ContainsAny(line[:1], "#-*<>|/") || strings.ContainsAny(line[len(line)-1:], "?;{")
}

// looksLogged reports whether a line outside a code block reads like a
// program's, as in "cache: entry 7 is stale" or "GET 10.0.0.1 status 401".
func looksLogged(line string, words []string) bool {
	if len(words) > maxMessageWords || strings.HasSuffix(line, ".") || strings.Contains(line, "://") || len(text.References(line)) > 0 {
		return false
	}
	return strings.Contains(line, ": ") || len(words) > 1 && statusWords[words[len(words)-2]] && isNumber(words[len(words)-1])
}

// untilClosed cuts s where a quotation that opened before it ends.
func untilClosed(before, s string) string {
	for _, quote := range []string{"`", `"`} {
		if strings.Count(before, quote)%2 == 1 {
			s, _, _ = strings.Cut(s, quote)
		}
	}
	return s
}

// message masks s, up to any link. In prose it also ends s where the sentence takes over.
func message(s string, inProse bool) Message {
	if inProse {
		s, _, _ = strings.Cut(s, ". ")
	}
	if link := strings.Index(s, "://"); link >= 0 {
		s = strings.TrimRight(s[:link], "htps")
	}
	var (
		m        Message
		runStart = -1
		previous string
	)
	for at, token := range english.Tokens(s) {
		word := masked(previous, token)
		if len(m.Words) == maxMessageWords || inProse && len(m.Words) >= minMessageWords && proseJoints[word] {
			break
		}
		if word == variable {
			runStart = -1
		} else if runStart < 0 {
			runStart = at
		}
		if runStart >= 0 && at+len(token)-runStart > len(m.Literal) {
			m.Literal = s[runStart : at+len(token)]
		}
		if word != variable || previous != variable && len(m.Words) > 0 {
			m.Words = append(m.Words, word)
		}
		previous = word
	}
	return m
}

// masked returns token as it stands in a [Message]'s Words, after the word previous.
func masked(previous, token string) string {
	const statusDigits = 3
	if isDigit(token[0]) && (len(token) > statusDigits || !statusWords[previous]) || LooksLikeSHA(token) {
		return variable
	}
	return strings.ToLower(token)
}

// LooksLikeSHA tells a SHA from a long number and from a word such as "defaced",
// where there is no commit to check it against.
func LooksLikeSHA(token string) bool {
	if !text.IsSHA(token) {
		return false
	}
	return strings.ContainsAny(token, "0123456789") && !isNumber(token) && !strings.EqualFold(token, "ed25519")
}
