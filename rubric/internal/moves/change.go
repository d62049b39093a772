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
	// newWords holds the words of the added lines of test code.
	newWords map[string]bool
	// helpers holds the functions that the diff adds, by name.
	helpers   map[string]*statement
	constants map[string]code.Value     // those that the diff defines in any file
	origins   map[*diff.Line]*diff.File // of the old lines of what moved
}

// A file is one file of a change.
type file struct {
	*diff.File
	change        *change
	lang          *language.Language // nil for configuration, and for what is not read
	role          role
	before, after side
	arrived       []*statement    // the old forms of what moved here
	tooLong       *diff.Line      // a changed line that was not read to its end
	fakeTime      bool            // a test in it runs on a fake clock
	newTopics     map[string]bool // see newlyChecked
	newInOldCode  map[string]bool // see calledFromOldCode

	moves    []Move
	reported map[place]int // indexes moves
}

// A side is a file before or after the change, as far as the diff shows it.
type side struct {
	all       []*statement
	edited    []*statement // those that have no twin
	constants map[string]code.Value
	locals    map[string][]local // by line
}

func read(ctx context.Context, files []*diff.File) (*change, error) {
	c := &change{retired: map[string]bool{}, newWords: map[string]bool{}, helpers: map[string]*statement{}, constants: map[string]code.Value{}, origins: map[*diff.Line]*diff.File{}}
	for _, d := range files {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		c.add(d)
	}
	c.followMoves()
	for _, f := range c.files {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		f.inlineHelpers()
		f.matchTwins()
		f.before.defineNames()
		f.after.defineNames()
	}
	c.matchMovesBetweenFiles()
	for _, f := range c.files {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		f.matchEdits()
		c.survey(f)
		c.noteNewWords(f)
	}
	return c, nil
}

// add reads a file. One that is not known for tests by its path may hold them from
// some hunk on, and then counts as two.
func (c *change) add(d *diff.File) {
	lang := language.Of(d.Path)
	start := func(r role) *file {
		f := &file{File: d, change: c, lang: lang, role: r, reported: map[place]int{}}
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
		before, longBefore := code.Statements(hunk, diff.Removed, &lang.Syntax)
		after, longAfter := code.Statements(hunk, diff.Added, &lang.Syntax)
		scope := readScope(hunk, lang)
		if f.role == product && slices.ContainsFunc(slices.Concat(scope, before, after), func(s *code.Statement) bool { return lang.OnlyTests.In(code.Shape(s.Tokens)) }) {
			f = start(tests)
		}
		inTest := len(scope) > 0 && lang.Test.In(code.Shape(scope[0].Tokens))
		f.before.add(before, lang, inTest)
		f.after.add(after, lang, inTest)
		f.tooLong = cmp.Or(f.tooLong, longAfter, longBefore)
	}
}

// readScope reads the declaration that git names in a hunk's header.
func readScope(hunk *diff.Hunk, lang *language.Language) []*code.Statement {
	scope, _ := code.Statements(&diff.Hunk{Lines: []*diff.Line{{Op: diff.Kept, Text: hunk.Scope}}}, diff.Added, &lang.Syntax)
	return scope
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

func (d *side) defineNames() {
	d.defineConstants()
	d.defineLocals()
}

// defineConstants notes each name that is only ever given one plain value.
func (d *side) defineConstants() {
	d.constants = map[string]code.Value{}
	varies := map[string]bool{}
	for _, s := range d.all {
		if len(s.Tokens) > 1 && s.Tokens[1].Is("+=", "-=", "++", "--") {
			varies[s.Tokens[0].Text] = true
			delete(d.constants, s.Tokens[0].Text)
		}
		name, expression := code.Definition(s.Tokens)
		if name == "" || varies[name] {
			continue
		}
		v, ok := code.Constants(d.constant).Evaluate(expression)
		if earlier, known := d.constants[name]; !ok || v.Unknown != "" || known && earlier != v {
			varies[name] = true
			delete(d.constants, name)
		} else {
			d.constants[name] = v
		}
	}
}

func (d *side) constant(name string) (code.Value, bool) {
	v, ok := d.constants[name]
	return v, ok
}

// newConstant also knows the constants that the diff adds to other files.
func (f *file) newConstant(name string) (code.Value, bool) {
	if v, ok := f.after.constant(name); ok {
		return v, true
	}
	v, ok := f.change.constants[name]
	return v, ok
}

// survey gathers what the other files need to know about f.
func (c *change) survey(f *file) {
	for _, s := range f.after.edited {
		if s.partner != nil {
			continue
		}
		if s.is(declaresTest) {
			c.testsGained++
		} else if name := s.declaredName(); name != "" {
			c.helpers[name] = s
		} else if name := s.defines(); name != "" && name[0] <= 'Z' {
			if v, ok := f.after.constant(name); ok {
				c.constants[name] = v
			}
		}
	}
	for _, s := range f.before.edited {
		if f.role == tests && s.partner == nil && s.is(declaresTest) {
			c.testsGained--
		}
		if f.role == product {
			c.productEdits++
			for _, word := range s.vocabulary() {
				if !s.partner.mentions(word) {
					c.retired[word] = true
				}
			}
		}
	}
	f.fakeTime = f.role == tests && slices.ContainsFunc(f.after.all, func(s *statement) bool { return s.has(f.lang.FakeClock) && !s.is(sleeps) })
}

func (c *change) noteNewWords(f *file) {
	for _, s := range f.after.all {
		if f.role == tests && s.changedLine() != nil {
			for _, word := range s.vocabulary() {
				c.newWords[word] = true
			}
		}
	}
}
