package moves

import (
	"cmp"
	"context"
	"slices"

	"github.com/whackamole/whackamole/rubric/internal/code"
	"github.com/whackamole/whackamole/rubric/internal/diff"
	"github.com/whackamole/whackamole/rubric/internal/language"
)

// A change is a whole diff, read as statements.
type change struct {
	files []*file
	// testsGained is the number of tests added, less those removed.
	testsGained int
	// productEdits counts the old statements of product code that are edited or
	// gone, and retired holds the words that went with them.
	productEdits    int
	retired         map[string]bool
	addsTestCommand bool // in configuration or a script
	// newWords counts the changed statements of test code that have each word.
	newWords map[string]int
	// helpers and constants hold what the diff adds to any file, by name.
	helpers   map[string]*statement
	constants map[string]code.Value
	origins   map[*diff.Line]*diff.File // of the old lines of what moved
}

// A file is one file of a change.
type file struct {
	*diff.File
	change        *change
	lang          *language.Language // nil for configuration, and for what is not read
	role          role
	before, after side
	tooLong       *diff.Line // a changed line that was not read to its end
	fakeTime      bool       // a test in it runs on a fake clock
	// newlyChecked holds the words of the checks that old tests and new helpers gain.
	newlyChecked map[string]bool
	losesChecks  bool // see checksFewer

	moves map[place]Move
}

// A side is a file before or after the change, as far as the diff shows it.
type side struct {
	all    []*statement
	edited []*statement // those that have no twin
	names  map[string][]definition
}

func read(ctx context.Context, files []*diff.File) *change {
	c := &change{retired: map[string]bool{}, newWords: map[string]int{}, helpers: map[string]*statement{}, constants: map[string]code.Value{}, origins: map[*diff.Line]*diff.File{}}
	for _, d := range files {
		if ctx.Err() == nil {
			c.add(d)
		}
	}
	c.followMoves()
	c.each(ctx, (*file).inlineHelpers, (*file).matchTwins)
	c.matchMovesBetweenFiles()
	c.each(ctx, (*file).matchEdits, (*file).surveyOld, (*file).surveyNew)
	return c
}

// each takes the steps for one file after another, until ctx ends.
func (c *change) each(ctx context.Context, steps ...func(*file)) {
	for _, f := range c.files {
		for _, step := range steps {
			if ctx.Err() == nil {
				step(f)
			}
		}
	}
}

// add reads a file. One that is not known for tests by its path may hold them from
// some hunk on, and then counts as two.
func (c *change) add(d *diff.File) {
	lang := language.Of(d.Path)
	start := func(r role) *file {
		f := &file{File: d, change: c, lang: lang, role: r, moves: map[place]Move{}, newlyChecked: map[string]bool{}}
		c.files = append(c.files, f)
		return f
	}
	f := start(roleOf(d.Path, lang))
	if lang == nil || f.role == data {
		for line := range d.Changes() {
			c.addsTestCommand = c.addsTestCommand || line.Op == diff.Added && aboutTest.In(line.Text) && f.role == runner
		}
		return
	}
	for _, hunk := range d.Hunks {
		before, longBefore := code.Statements(hunk.Lines, diff.Removed, &lang.Syntax)
		after, longAfter := code.Statements(hunk.Lines, diff.Added, &lang.Syntax)
		scope, _ := code.Statements([]*diff.Line{{Op: diff.Kept, Text: hunk.Scope}}, diff.Added, &lang.Syntax)
		if f.role == product && slices.ContainsFunc(slices.Concat(scope, before, after), func(s *code.Statement) bool { return lang.OnlyTests.In(code.Shape(s.Tokens)) }) {
			f = start(tests)
		}
		inTest := len(scope) > 0 && lang.Test.In(code.Shape(scope[0].Tokens))
		f.before.add(before, lang, inTest)
		f.after.add(after, lang, inTest)
		f.tooLong = cmp.Or(f.tooLong, longAfter, longBefore)
	}
}

func (d *side) add(statements []*code.Statement, lang *language.Language, inTest bool) {
	read := map[*code.Statement]*statement{}
	var previous *statement
	for _, parsed := range statements {
		s := &statement{Statement: parsed, lang: lang, text: code.Join(parsed.Tokens), shape: code.Shape(parsed.Tokens), at: parsed.Tokens[0].Line.Position(), hunkInTest: inTest}
		if s.parent = read[parsed.Parent]; s.parent != nil {
			s.parent.children = append(s.parent.children, s)
		}
		if previous != nil {
			previous.next = s
			if previous.startsWith("@") && !previous.has(lang.Function) {
				s.marks = append(previous.marks, previous.shape) //nolint:gocritic // each is a prefix of the next, so they may share an array
			}
		}
		read[parsed], previous = s, s
		d.all = append(d.all, s)
	}
}

// surveyOld and surveyNew gather what the rules need to know of a whole file or change.
func (f *file) surveyOld() {
	f.before.define()
	for _, s := range f.before.edited {
		if f.role == tests && s.partner == nil && s.is(declaresTest) {
			f.change.testsGained--
		}
		if f.role == product {
			f.change.productEdits++
			for _, word := range s.vocabulary() {
				f.change.retired[word] = f.change.retired[word] || !s.partner.mentions(word)
			}
		}
	}
}

func (f *file) surveyNew() {
	f.after.define()
	f.losesChecks = f.role == tests && f.checksFewer()
	for _, s := range f.after.edited {
		switch name := s.defines(); {
		case s.partner != nil:
		case s.is(declaresTest):
			f.change.testsGained++
		case s.declaredName() != "":
			f.change.helpers[s.declaredName()] = s
		case name != "" && name[0] <= 'Z':
			if def, ok := f.after.lookUp(s, name); ok && def.value.Unknown == "" {
				f.change.constants[name] = def.value
			}
		}
	}
	for _, s := range f.after.all {
		f.fakeTime = f.fakeTime || f.role == tests && s.has(f.lang.FakeClock) && !s.is(sleeps)
		if f.role != tests || s.changedLine() == nil {
			continue
		}
		isNewCheck := s.is(checks) && (s.partner == nil || s.inNewHelper()) && !f.inNewTest(s)
		for _, word := range s.vocabulary() {
			f.change.newWords[word]++
			f.newlyChecked[word] = f.newlyChecked[word] || isNewCheck
		}
	}
}
