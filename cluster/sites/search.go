package sites

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// These are POSIX expressions, which git and every awk read alike.
const (
	nameChars    = `A-Za-z0-9_`
	operandChars = nameChars + `.>-`
	anyOperand   = `([` + operandChars + `]+|"[^"]*"|[^` + nameChars + ` ]..*)`
	wordStart    = `(^|[^` + nameChars + `])`
	wordEnd      = `([^` + nameChars + `]|$)`
	notOwn       = ` ':!*vendor/*' ':!*third_party/*' ':!*node_modules/*'`
	notTests     = ` ':!*[._]test.*' ':!*[._]spec.*' ':!*test/*' ':!*tests/*'`
)

// search returns a shell command that finds what the rules find, as nearly as lines of text allow.
func (f family) search() string {
	var patterns, leads []string
	globs, inTests := map[string]bool{}, false
	for _, r := range f {
		left := slices.Clone(r.left)
		slices.Reverse(left)
		forms := slices.Concat(left, []string{r.anchor}, r.right)
		patterns = append(patterns, expression(forms))
		if slot := len(left) + r.slot; r.slot > 0 {
			leads = append(leads, expression(forms[:slot]))
		} else {
			leads = append(leads, expression(forms[slot+1:]))
		}
		for _, kind := range r.kinds {
			globs[quote("*"+kind.ext)], inTests = true, inTests || kind.test
		}
	}
	paths := strings.Join(slices.Sorted(maps.Keys(globs)), " ") + notOwn
	if !inTests {
		paths += notTests
	}
	g, lead := f[0], "("+strings.Join(leads, "|")+")"
	match := `-E -e ` + quote(strings.Join(patterns, "|")) + ` --and --not -e '^[[:space:]]*(// |/[*]|[*] |# )'`
	isGuard, operand := `l[j]~/`+expression([]string{g.word})+`/`, ""
	switch {
	case g.kind == usesResult:
		return "git grep -n " + match + " --and -e " + quote(`^[[:space:]]*([(]void[)]|_ =)? *[`+operandChars+`]+[(]`) + " --and --not -e '^[[:space:]]*(if|while|return)[(]' -- " + paths
	case g.kind == replaces:
		return "git grep -n " + match + " -- " + paths
	case g.kind == adds && g.inPlace:
		return "git grep -n " + match + " --and --not -e " + quote(expression([]string{g.word})) + " -- " + paths
	case g.slot > 0:
		operand = `sub(/.*` + lead + ` */,"",x);sub(/[^` + operandChars + `].*/,"",x);`
	case g.slot < 0:
		operand = `sub(/ *` + lead + `.*/,"",x);sub(/.*[^` + operandChars + `]/,"",x);`
	}
	if operand != "" {
		notBefore := nameChars
		if g.slot > 0 {
			notBefore = "*" + nameChars
		}
		operand, isGuard = "x=l[i];"+operand, `l[j]~"(if|unless|while|assert|&&|[|][|])(.*[^`+notBefore+`])?" x "`+`([^.`+nameChars+`]|$)"`
		if g.slot < 0 {
			isGuard += `||l[j]~"return " x ";?$"`
		}
	}
	up, down := g.reach()
	return fmt.Sprintf(`git grep -n --heading -B%[1]d -A%[2]d %[3]s -- %[4]s | awk '!/^([0-9]+[-:]|--)/{f=$0;k+=99;next} {l[++k]=$0} /^[0-9]+:/{at[k]=f} `+
		`END{for(i=1;i<=k;i++)if(i in at){%[5]sfor(j=i-%[1]d;j<=i+%[2]d&&!(%[6]s);j++);if(j>i+%[2]d){print at[i]":"l[i];n++}}exit !n}'`,
		up, down, match, paths, operand, isGuard)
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
