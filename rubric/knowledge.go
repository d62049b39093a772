package rubric

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/rubric/internal/critic"
)

const maxEntries = 5000

// readKnowledge returns the Markdown entries of a knowledge base, in order of
// name. A README is an index, and no entry. An entry that cannot be read is an
// error, since it might be the one that rejects the plan.
func readKnowledge(ctx context.Context, folder fs.FS) ([]Link, error) {
	if folder == nil {
		return nil, nil
	}
	var entries []Link
	err := fs.WalkDir(folder, ".", func(name string, d fs.DirEntry, err error) error {
		base := strings.ToLower(path.Base(name))
		switch {
		case err != nil:
			return err
		case d.IsDir() && name != "." && strings.HasPrefix(base, "."):
			return fs.SkipDir
		case d.IsDir(), base == "readme.md", path.Ext(base) != ".md" && path.Ext(base) != ".markdown":
			return ctx.Err()
		case len(entries) == maxEntries:
			return fmt.Errorf("more than the limit of %d entries", maxEntries)
		}
		entry, err := readEntry(folder, name)
		entries = append(entries, Link{ID: name, Text: entry})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading the knowledge base: %w", err)
	}
	return entries, nil
}

func readEntry(folder fs.FS, name string) (string, error) {
	file, err := folder.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // it was only read
	entry, err := decode.ReadText(file, maxPlan)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return entry, nil
}

// byLikeness returns the texts in order of the words that they share with a plan,
// with rare words counting most.
func byLikeness(plan string, texts []Link) []Link {
	inPlan, vocabularies, spread := critic.Stems(plan), make([][]string, len(texts)), map[string]float64{}
	slices.Sort(inPlan)
	for i, t := range texts {
		vocabularies[i] = slices.Compact(slices.Sorted(slices.Values(critic.Stems(t.Text))))
		for _, word := range vocabularies[i] {
			spread[word]++
		}
	}
	likeness := map[string]float64{}
	for i, t := range texts {
		for _, word := range vocabularies[i] {
			if _, shared := slices.BinarySearch(inPlan, word); shared {
				likeness[t.ID] += math.Log(float64(len(texts)+1)/spread[word]) / math.Sqrt(float64(len(vocabularies[i])))
			}
		}
	}
	return slices.SortedStableFunc(slices.Values(texts), func(a, b Link) int { return cmp.Compare(likeness[b.ID], likeness[a.ID]) })
}
