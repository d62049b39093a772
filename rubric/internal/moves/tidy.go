package moves

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

var (
	sorting   = code.AnyOf(`\b([sS]ort(ed)?(_?[bB]y\w*|With|Func|StableFunc|Slices|_unstable\w*)?|toSorted|OrderBy)[({]`, `\bsort\.(Strings|Ints|Slice|SliceStable|Stable)\(`, `\.sorted\b`)
	blanking  = code.AnyOf(`^\w+(\.\w+|\[[^\[\]]+\])+=(0|nil|null|None|undefined|[\w.]+\{\})$`, `^(delete|del) \w+[.\[]`, `^delete\(\w`, `^\w+\.pop\(""`, `^(want|got|expected|actual)\w*\.\w+=(want|got|expected|actual)\w*\.\w+$`)
	filtering = code.AnyOf(`^\w+=\w+\.filter\(`, `=.*\bfor\b.*\bin\b.*\bif\b.*(!=|\bnot\b|\band\b)`, `=.*\.filter[({].*(!=|=>!|->!)`, `\b(filterNot|DeleteFunc|removeIf)[({]`)
	// comparingHelper is a test's own check that is given two values.
	comparingHelper = code.AnyOf(`^(\w+\.)?(check|compare|verify|assert|require)[A-Z_]\w*\((t,)?\w+,\w+\)$`)
)

// tidyings take a difference out of a value before it is compared, so that an unchanged
// comparison accepts more.
var tidyings = []leeway{{sorting, orderIgnored}, {blanking, partIgnored}, {filtering, partIgnored}}

// checkTidying looks for a value that is now sorted, blanked or filtered, in an old
// check or just ahead of one.
func (f *file) checkTidying(s *statement) {
	if f.resetsOwnField(s) {
		return
	}
	for _, way := range tidyings {
		if !s.gained(way.form) || s.is(checks) || f.before.editedNear(s, 3, matching(way.form)) {
			continue
		}
		if s.isEdit() && s.partner.isExact() || f.after.anyNear(s, nearby/2, func(check *statement) bool {
			wasThere := check.partner != nil || f.before.editedNear(check, nearby, having(checks))
			compares := check.is(checks) && check.isExact() || check.has(comparingHelper)
			return check.index > s.index && wasThere && compares && check.takesWholeOf(s)
		}) {
			f.ban(Loosen, s.line(), way.reason)
		}
	}
}

// resetsOwnField reports whether s blanks what a new step before it has set, and so hides nothing.
func (f *file) resetsOwnField(s *statement) bool {
	field, _, _ := strings.Cut(s.text, "=")
	return s.has(blanking) && f.after.editedNear(s, reach, func(step *statement) bool {
		return step.unmatched() && step.index < s.index && strings.HasPrefix(step.text, field+"=") && !step.has(blanking)
	})
}

// takesWholeOf reports whether s uses a variable or a field of other as it is,
// and not just another part of it.
func (s *statement) takesWholeOf(other *statement) bool {
	for i, t := range s.Tokens[:len(s.Tokens)-1] {
		isVariable := t.Kind == code.Word && (i == 0 || !s.Tokens[i-1].Is(".")) && slices.Contains(other.topics(), t.Text)
		rest := s.Tokens[i+1:]
		isOtherField := len(rest) > 2 && rest[0].Is(".") && !rest[2].Is("(") && !other.mentions(rest[1].Text)
		if isVariable && !rest[0].Is("(", "[") && !isOtherField {
			return true
		}
	}
	return other.mentions(s.Tokens[len(s.Tokens)-1].Text)
}
