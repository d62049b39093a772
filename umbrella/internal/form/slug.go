package form

import (
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/whackamole/whackamole/umbrella/internal/lazy"
)

var notSlug = lazy.Regexp(`[^a-z0-9]+`)

// maxSlug is the longest slug, in characters.
const maxSlug = 50

// Slug returns the n-th choice, from 1, of a file name for text: lower-case
// letters, digits and single hyphens. It is fallback if text has none of those.
func Slug(text, fallback string, n int) string {
	unaccented := strings.Map(func(r rune) rune {
		if '\u0300' <= r && r <= '\u036f' {
			return -1
		}
		return r
	}, norm.NFD.String(strings.ToLower(text)))
	slug, suffix := strings.Trim(notSlug().ReplaceAllString(unaccented, "-"), "-"), ""
	if slug == "" {
		slug = fallback
	}
	if n > 1 {
		suffix = "-" + strconv.Itoa(n)
	}
	return strings.TrimRight(slug[:min(len(slug), maxSlug-len(suffix))], "-") + suffix
}

// IsSlug reports whether s is a name that [Slug] could have returned.
func IsSlug(s string) bool { return s != "" && Slug(s, "", 1) == s }
