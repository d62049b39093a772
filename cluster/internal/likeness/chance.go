package likeness

import (
	"math"
	"path"
	"slices"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/internal/evidence"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/filerole"
	"github.com/whackamole/whackamole/internal/text"
)

// A survey looks at a group as a whole.
type survey struct {
	*Corpus
	cases []*Case
	wording
}

// A clue tells a class from an area. Its value times its weight adds to the log-odds of a class.
type clue struct {
	name   string
	weight float64
	of     func(survey) float64
}

// The log-odds of a group for which every clue is 0.
var classIntercept = 0.85

var clues = []clue{
	{"likeness", 1.6, func(s survey) float64 { return math.Log(s.overPairs(s.Likelihood) + 0.005) }},
	{"shared symptom", 0.9, func(s survey) float64 { return s.sharing("symptom") }},
	{"shared tokens", 1.2, func(s survey) float64 { return s.sharing("tokens") }},
	{"shared directory", -0.5, func(s survey) float64 { return s.sharing("directory") }},
	{"only three", -1.0, func(s survey) float64 { return oneIf(len(s.cases) == 3) }},
	{"fixes", 0.9, func(s survey) float64 { return math.Log(1 + float64(len(Attempts(s.cases)))) }},
	// The more fixes a history has, the more of them are alike by chance.
	{"length of the history", -0.6, func(s survey) float64 { return math.Log(max(1, float64(len(s.Cases))/shortHistory)) }},
	{"words of fixes", 0.4, survey.fixWords},
	// A feature that is being finished has large changes that do not say that they are fixes, and is taken back and landed again.
	{"doubt", -0.8, each(func(c *Case) float64 { return oneIf(c.doubt > 0) })},
	{"size", -0.15, each(func(c *Case) float64 { return math.Log(float64(c.lines + 4)) })},
	{"reverted features", -2, each(func(c *Case) float64 { return oneIf(c.RevertsFeature()) })},
	// Over a year, every workflow and build script is adjusted again and again.
	{"product code", 0.4, each(func(c *Case) float64 { return oneIf(slices.ContainsFunc(c.Places, isProductCode)) })},
}

// shortHistory is about the fewest cases in a year that the clues were fitted on.
const shortHistory = 150

// chance says how likely the group is to be one class.
func (s survey) chance() float64 {
	odds := classIntercept
	for _, c := range clues {
		odds += c.weight * c.of(s)
	}
	return 1 / (1 + math.Exp(-odds))
}

// each makes a clue of the mean of a value over the members.
func each(value func(*Case) float64) func(survey) float64 {
	return func(s survey) (mean float64) {
		for _, c := range s.cases {
			mean += value(c) / float64(len(s.cases))
		}
		return mean
	}
}

func (s survey) overPairs(value func(a, b *Case) float64) (mean float64) {
	cases := sample(s.cases, 3*sampled)
	for i, a := range cases {
		for _, b := range cases[:i] {
			mean += value(a, b) / float64(len(cases)*(len(cases)-1)/2)
		}
	}
	return mean
}

func (s survey) sharing(name string) float64 {
	signal := signalNamed(name)
	return s.overPairs(func(a, b *Case) float64 {
		strength, _ := s.compare(signal, a, b)
		return strength
	})
}

var buildExtensions = english.NewSet(".yml .yaml .json .toml .sh .ps1 .bat .cmake .txt .m4 .ac .am .in .gradle .xml .bazel .nix")

func isProductCode(file string) bool {
	ext := path.Ext(file)
	return ext != "" && !buildExtensions[ext] && !filerole.IsTestFile(file) && !filerole.IsCIFile(file)
}

// fixWords says, as a logarithm, how much likelier than others a commit with the group's two best words is to be a fix.
func (s survey) fixWords() (mean float64) {
	const prior = 3
	titles, stems := s.titled(), s.bestStems()
	usual := (titles[""].fixes + 1) / (titles[""].all + 1)
	for _, stem := range stems {
		// The members were picked for being fixes, so they count for half.
		fixes := max(0, titles[stem].fixes-s.share[stem]*float64(len(s.cases))/2)
		mean += math.Log((fixes+prior*usual)/(titles[stem].all+prior)/usual+0.1) / float64(len(stems))
	}
	return mean
}

type titleCount struct{ all, fixes float64 }

// countTitles counts the commits by the stems of their titles, and all of them under "".
func (k *Corpus) countTitles() map[string]titleCount {
	counts := map[string]titleCount{}
	for _, e := range k.Index.Entries() {
		if e.Kind != churn.Commit || e.IsMerge() || e.Original != nil {
			continue
		}
		stems := []string{""}
		for stem := range evidence.Words(e.Subject) {
			stems = append(stems, stem)
		}
		for _, stem := range sorted(stems) {
			counts[stem] = titleCount{counts[stem].all + 1, counts[stem].fixes + oneIf(e.Change() != text.Other)}
		}
	}
	return counts
}
