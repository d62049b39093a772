// Package text finds what prose and commit messages say: references, named
// paths, error messages, and whether a change is a fix or a revert.
// Scores depend on it, so a change here is a change to every score.
package text

import (
	"strconv"
	"strings"
)

// A Reference is a mention of an issue, pull request or commit.
type Reference struct {
	Repo       string // as written; empty if the text names none
	Number     int
	SHA        string // lower-case
	Start, End int    // byte offsets in the text
}

const (
	minSHA          = 7
	maxSHA          = 64
	maxNumberDigits = 9
)

// IsSHA reports whether s is 7 to 64 hexadecimal digits.
func IsSHA(s string) bool {
	if len(s) < minSHA || len(s) > maxSHA {
		return false
	}
	for i := range len(s) {
		if c := s[i] | 0x20; !isDigit(s[i]) && (c < 'a' || c > 'f') {
			return false
		}
	}
	return true
}

// References returns, in order, the whole-token references in s: #12, GH-12,
// owner/repo#12, the URL of an issue, pull request or commit, and SHAs.
func References(s string) []Reference {
	var found []Reference
	for i := 0; i < len(s); {
		if !isWordByte(s[i]) && s[i] != '#' {
			i++
			continue
		}
		ref, next, ok := referenceAt(s, i)
		if ok {
			found = append(found, ref)
		}
		i = next
	}
	return found
}

// referenceAt reads the token that starts at i, and says where to go on.
func referenceAt(s string, i int) (ref Reference, next int, ok bool) {
	if s[i] == '#' {
		return hashReference(s, i)
	}
	end := wordEnd(s, i)
	word := s[i:end]
	switch {
	case len(word) < minSHA && (end == len(s) || s[end] == ' '): // most words
	case strings.HasPrefix(s[end:], "://"):
		return urlReference(s, i, end+len("://"))
	case word == "github" && strings.HasPrefix(s[end:], ".com/"):
		return urlReference(s, i, i)
	case len(word) == 2 && strings.EqualFold(word, "gh") && strings.HasPrefix(s[end:], "-"):
		if n, after, ok := numberAt(s, end+1); ok {
			return Reference{Number: n, Start: i, End: after}, after, true
		}
	case IsSHA(word) && !insideUUID(s, i, end):
		return Reference{SHA: strings.ToLower(word), Start: i, End: end}, end, true
	}
	return Reference{}, end, false
}

func hashReference(s string, hash int) (ref Reference, next int, ok bool) {
	n, end, ok := numberAt(s, hash+1)
	if !ok {
		return Reference{}, wordEnd(s, hash+1), false
	}
	start := hash
	for start > 0 && (isNameByte(s[start-1]) || s[start-1] == '/') {
		start--
	}
	before := strings.TrimLeft(s[start:hash], "./-_")
	owner, name, qualified := strings.Cut(before, "/")
	switch {
	case qualified && name != "" && !strings.Contains(name, "/") && !strings.Contains(owner, "."):
		return Reference{Repo: before, Number: n, Start: hash - len(before), End: end}, end, true
	case hash > 0 && s[hash-1] == '&': // an HTML entity
	case before == "" || !isWordByte(s[hash-1]) || strings.EqualFold(before, "pr") || strings.EqualFold(before, "issue"):
		return Reference{Number: n, Start: hash, End: end}, end, true
	}
	return Reference{}, end, false
}

// urlReference reads scheme://host/owner/repo/(issues|pull|commit)/id. Digits
// elsewhere in a URL are no reference.
func urlReference(s string, start, host int) (ref Reference, next int, ok bool) {
	end := host
	for end < len(s) && s[end] > ' ' && s[end] < 0x7f && !strings.ContainsRune(`"'<>()[]|,`+"`", rune(s[end])) {
		end++
	}
	const parts = 5 // host, owner, repository, kind, the rest
	part := strings.SplitN(s[host:end], "/", parts)
	if len(part) < parts {
		return Reference{}, end, false
	}
	ref = Reference{Repo: part[1] + "/" + part[2], Start: start, End: end}
	id := part[4]
	if _, commit, inPull := strings.Cut(id, "/commits/"); inPull && IsSHA(commit[:wordEnd(commit, 0)]) {
		part[3], id = "commit", commit
	}
	switch part[3] {
	case "issues", "pull", "pulls":
		ref.Number, _, ok = numberAt(id, 0)
	case "commit", "commits":
		id = id[:wordEnd(id, 0)]
		ref.SHA, ok = strings.ToLower(id), IsSHA(id)
	}
	return ref, end, ok
}

func numberAt(s string, i int) (n, end int, ok bool) {
	end = wordEnd(s, i)
	if end == i || end-i > maxNumberDigits || s[i] == '0' {
		return 0, end, false
	}
	n, err := strconv.Atoi(strings.TrimRight(s[i:end], "_")) // _#12_ is emphasis
	return n, end, err == nil
}

func insideUUID(s string, start, end int) bool {
	const group = len("-abcd")
	after := end+group < len(s) && s[end] == '-' && s[end+group] == '-'
	before := start > group && s[start-1] == '-' && s[start-1-group] == '-'
	return end-start == 8 && after || end-start == 12 && before
}

func wordEnd(s string, i int) int {
	for i < len(s) && isWordByte(s[i]) {
		i++
	}
	return i
}

var wordBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = isLetter(byte(c)) || isDigit(byte(c)) || c == '_'
	}
	return table
}()

func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isLetter(c byte) bool   { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isWordByte(c byte) bool { return wordBytes[c] }
func isNameByte(c byte) bool { return isWordByte(c) || c == '-' || c == '.' }
