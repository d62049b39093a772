package ledger

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/filed"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/markdown"
	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/signature"
)

// rebuild makes a signature for an umbrella that was filed without one.
func rebuild(issue churn.Item, repo string) signature.Signature {
	const slugWords = 6
	_, name, _ := strings.Cut(issue.Title, ":")
	words := english.Words(redacted(name))
	sig := signature.Signature{Cluster: strings.Trim(token(strings.Join(words[:min(len(words), slugWords)], "-")), "-")}

	body := decode.Text(issue.Body)
	for _, ref := range filed.Refs(symptoms(body), repo) {
		if ref.SHA != "" {
			sig.Commits = append(sig.Commits, ref)
		} else if ref != issue.Ref() {
			sig.Issues = append(sig.Issues, ref)
		}
	}
	for _, p := range append(text.Paths(body), directories(body)...) {
		if p = strings.TrimPrefix(p, "./"); p != "" && !strings.HasPrefix(p, "/") && !strings.Contains(p, "..") {
			sig.Paths = append(sig.Paths, p)
		}
	}
	slices.Sort(sig.Paths)
	sig.Paths = slices.Compact(sig.Paths)
	return sig
}

// symptoms returns the text under a heading, or a line in bold, that begins "Symptoms".
func symptoms(body string) string {
	for _, s := range markdown.Sections(body) {
		if strings.HasPrefix(markdown.Fold(s.Title), "symptoms") {
			return s.Body
		}
	}
	var list []string
	for line := range strings.Lines(body) {
		switch {
		case list == nil && !strings.HasPrefix(markdown.Fold(line), "symptoms this explains"):
		case list == nil, patterns().item.MatchString(line), strings.TrimSpace(line) == "", line[0] == ' ':
			list = append(list, line)
		default:
			return strings.Join(list, "")
		}
	}
	return strings.Join(list, "")
}

// directories returns the code spans that hold one word with a trailing slash.
func directories(body string) (found []string) {
	for i, span := range strings.Split(body, "`") {
		if i%2 == 1 && strings.HasSuffix(span, "/") && !strings.ContainsAny(span, " \t\n:*") {
			found = append(found, span)
		}
	}
	return found
}

// completePaths replaces each name that only ends one changed file's path with
// that path, since prose often gives a file's name alone.
func completePaths(paths []string, index *history.Index) []string {
	files, paths := index.Paths(), slices.Clone(paths)
	for i, p := range paths {
		ending := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return file != p && !strings.HasSuffix(file, "/"+p) })
		if len(ending) == 1 {
			paths[i] = ending[0]
		}
	}
	return paths
}
