package cluster

import (
	"slices"

	"github.com/whackamole/whackamole/cluster/internal/likeness"
	"github.com/whackamole/whackamole/internal/history"
)

const maxOrigins = 5

// origins returns the changes that cases say, or show, to have brought their bugs in.
func (s *scan) origins(cases []*likeness.Case) []Origin {
	var cited, inferred []Origin
	for _, c := range cases {
		before := len(cited)
		for _, t := range c.Ties {
			if t.How != likeness.Reverts && t.How != likeness.Blames || slices.Contains(cases, t.Case) {
				continue
			}
			o := Origin{ID: t.Ref, Reason: t.By.Short() + " " + string(t.How) + " it", Cited: true}
			if t.Unit != nil {
				o.describe(partRepaired(t, c))
			}
			cited = append(cited, o)
		}
		if len(cited) > before || len(cases) > maxOrigins {
			continue
		}
		if e, reason := s.corpus.LikelyOrigin(c); e != nil {
			o := Origin{Reason: "likely, as it came just before " + c.ID.Short() + ": " + reason}
			o.describe(e)
			inferred = append(inferred, o)
		}
	}
	origins := []Origin{}
	for _, o := range slices.Concat(cited, inferred) {
		if len(origins) < maxOrigins && !slices.ContainsFunc(origins, func(other Origin) bool { return other.ID == o.ID }) {
			origins = append(origins, o)
		}
	}
	return origins
}

// partRepaired returns the commit that a tie is about: the one that it names, or
// else the one of its pull request with which c shares most files.
func partRepaired(t likeness.Tie, c *likeness.Case) *history.Entry {
	best, most := t.Unit.Head, 0
	for _, e := range t.Unit.Entries {
		if e.SHA == "" || e.IsMerge() {
			continue
		}
		if e.ID == t.Ref {
			return e
		}
		if common := 1 + len(slices.DeleteFunc(slices.Clone(c.Places), func(file string) bool { return !e.Touches(file) })); common > most {
			best, most = e, common
		}
	}
	return best
}

func (o *Origin) describe(e *history.Entry) {
	o.ID, o.Title, o.URL, o.At = e.ID, e.Subject, e.URL, e.At
}
