package english

import "strings"

// Stem strips the commonest English endings from a lower-case word, so that
// "leaks", "leaked" and "leaking" are one. It need not be a word itself.
func Stem(word string) string {
	const shortest = 3
	if word == "" || !strings.ContainsRune("sdngye", rune(word[len(word)-1])) {
		return word
	}
	for _, ending := range []string{"ies", "ied", "ations", "ation", "ating", "ated", "ates", "ate", "ings", "ing", "ions", "ion", "ed", "es", "s", "ly", "y", "e"} {
		root, ok := strings.CutSuffix(word, ending)
		if !ok || len(root) < shortest || ending == "s" && strings.HasSuffix(root, "s") {
			continue
		}
		doubled := root[len(root)-1] == root[len(root)-2] && !strings.ContainsRune("ls", rune(root[len(root)-1]))
		if doubled && (ending == "ed" || ending == "ing") {
			return root[:len(root)-1] // "dropped"
		}
		return root
	}
	return word
}
