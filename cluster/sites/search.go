package sites

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/filerole"
)

// These are POSIX expressions, which git and every awk read alike.
const (
	nameChars    = `A-Za-z0-9_`
	operandChars = nameChars + `.>-`
	anyOperand   = `([` + operandChars + `]+|"[^"]*"|[^` + nameChars + ` ]..*)`
	wordStart    = `(^|[^` + nameChars + `])`
	wordEnd      = `([^` + nameChars + `]|$)`
)

// search returns a shell command that finds what the rule finds, as nearly as lines of text allow.
func (r *rule) search(files []string) string {
	left := slices.Clone(r.left)
	slices.Reverse(left)
	forms, slot := slices.Concat(left, []string{r.anchor}, r.right), len(left)+r.slot
	match, paths := `-E -e `+quote(expression(forms))+` --and --not -e '^[[:space:]]*(// |/[*]|[*] |# )'`, r.pathspecs(files)
	for _, words := range r.needs {
		var either []string
		for _, word := range words {
			either = append(either, expression([]string{word}))
		}
		match += " --and -e " + quote(strings.Join(either, "|"))
	}
	isGuard, operand := `l[j]~/`+expression([]string{r.word})+`/`, ""
	switch {
	case r.kind == usesResult:
		return "git grep -n " + match + " --and -e " + quote(`^[[:space:]]*([(]void[)]|_ =)? *[`+operandChars+`]+[(]`) + " --and --not -e '^[[:space:]]*(if|while|return)[(]' -- " + paths
	case r.kind == replaces:
		return "git grep -n " + match + " -- " + paths
	case r.kind == adds && r.inPlace:
		return "git grep -n " + match + " --and --not -e " + quote(expression([]string{r.word})) + " -- " + paths
	case r.slot > 0:
		operand = `sub(/.*` + expression(forms[:slot]) + ` */,"",x);sub(/[^` + operandChars + `].*/,"",x);`
	case r.slot < 0:
		operand = `sub(/ *` + expression(forms[slot+1:]) + `.*/,"",x);sub(/.*[^` + operandChars + `]/,"",x);`
	}
	if operand != "" {
		notBefore := nameChars
		if r.slot > 0 {
			notBefore = "*" + nameChars
		}
		operand, isGuard = "x=l[i];"+operand, `l[j]~"(if|unless|while|assert|&&|[|][|])(.*[^`+notBefore+`])?" x "`+`([^.`+nameChars+`]|$)"`
		if r.slot < 0 {
			isGuard += `||l[j]~"return " x ";?$"`
		}
	}
	up, down := r.reach()
	return fmt.Sprintf(`git grep -n --heading -B%[1]d -A%[2]d %[3]s -- %[4]s | awk '!/^([0-9]+[-:]|--)/{f=$0;k+=99;next} {l[++k]=$0} /^[0-9]+:/{at[k]=f} `+
		`END{for(i=1;i<=k;i++)if(i in at){%[5]sfor(j=i-%[1]d;j<=i+%[2]d&&!(%[6]s);j++);if(j>i+%[2]d){print at[i]":"l[i];n++}}exit !n}'`,
		up, down, match, paths, operand, isGuard)
}

// pathspecs selects the files that the survey read, by the globs that the revision's files call for.
func (r *rule) pathspecs(files []string) string {
	specs := map[string]bool{}
	// The tree may be only a part of the revision, and may gain such files later.
	for _, kind := range r.kinds {
		files = append(slices.Clip(files), "vendor/a"+kind.ext, "a_test"+kind.ext)
	}
	for _, file := range files {
		ext := path.Ext(file)
		inCode, inTests := slices.Contains(r.kinds, fileKind{ext, false}), slices.Contains(r.kinds, fileKind{ext, true})
		switch {
		case !inCode && !inTests:
		case !filerole.IsPlace(file):
			specs[quote(":(glob,exclude)"+globOf(file, func(f string) bool { return !filerole.IsPlace(f) }))] = true
		case inCode && (inTests || !filerole.IsTestFile(file)):
			specs[quote("*"+ext)] = true
		case inCode:
			specs[quote(":(glob,exclude)"+globOf(file, filerole.IsTestFile))] = true
		case filerole.IsTestFile(file):
			specs[quote(":(glob)"+globOf(file, filerole.IsTestFile))] = true
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(specs)), " ")
}

// globOf returns the part of a path that gives a file its role: a folder, or how its name ends or begins.
func globOf(file string, hasRole func(string) bool) string {
	dir, name := path.Split(file)
	var globs []string
	for folder := range strings.SplitSeq(dir, "/") {
		globs = append(globs, folder+"/**/*"+path.Ext(name))
	}
	for i := range name {
		globs = append(globs, "*"+name[len(name)-1-i:], name[:i]+"*"+path.Ext(name))
	}
	globs = append(globs, name)
	return "**/" + globs[slices.IndexFunc(globs, func(glob string) bool { return glob == name || hasRole(glob) })]
}

var punctuation = regexp.MustCompile(`[-!-&(-,.:-@\[{-~]`)

// expression matches a run of terms. An operand at either end is only begun or ended.
func expression(forms []string) string {
	parts := make([]string, len(forms))
	for i, form := range forms {
		first, last := i == 0, i == len(forms)-1
		switch {
		case form == "" && (first || last):
			parts[i] = `[^*&!() ]`
		case form == "":
			parts[i] = anyOperand
		case !(term{text: form}).isWord() && form[0] != '_' && form[0] < 0x80:
			parts[i] = punctuation.ReplaceAllString(strings.Map(spellable, form), `[$0]`)
			parts[i] = strings.ReplaceAll(parts[i], "\x01", ".")
		default:
			if parts[i] = `([` + operandChars + `]*[.>])?` + form; first {
				parts[i] = wordStart + form
			}
			if last {
				parts[i] += wordEnd
			}
		}
	}
	return strings.Join(parts, " *")
}

// spellable marks the characters that a shell, awk and git would each need escaped in their own way.
func spellable(c rune) rune {
	if strings.ContainsRune(`'/\^`, c) {
		return '\x01'
	}
	return c
}

func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
