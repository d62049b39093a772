package english

import "strings"

// endings are listed by their last letter.
var endings = [256][]string{
	's': {"ies", "ations", "ates", "ings", "ions", "es", "s"}, 'd': {"ied", "ated", "ed"},
	'n': {"ation", "ion"}, 'g': {"ating", "ing"}, 'y': {"ly", "y"}, 'e': {"ate", "e"},
}

// Stem strips the commonest English endings from a lower-case word, so that
// "leaks", "leaked" and "leaking" are one. It need not be a word itself.
func Stem(word string) string {
	const shortest = 3
	if word == "" {
		return word
	}
	for _, ending := range endings[word[len(word)-1]] {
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
