package likeness

// A Weight is one number of a table, as the fit sees it.
type Weight struct {
	Name  string
	Value *float64
	// ByHand ones are left alone, and Positive ones never go below 0.
	ByHand, Positive bool
}

// PairWeights returns those of the signals and traits, and last the intercept.
func PairWeights(blind bool) (weights []Weight) {
	pick := func(seeing, notSeeing *float64) *float64 {
		if blind {
			return notSeeing
		}
		return seeing
	}
	for i, s := range signals {
		weights = append(weights, Weight{s.name, pick(&signals[i].weight, &signals[i].blind), s.byHand, true})
	}
	for i, t := range traits {
		weights = append(weights, Weight{t.name, pick(&traits[i].weight, &traits[i].blind), t.byHand, false})
	}
	return append(weights, Weight{Name: "intercept", Value: pick(&intercept, &blindIntercept)})
}

// Strengths returns what each of [PairWeights] is multiplied by.
func (k *Corpus) Strengths(a, b *Case) (strengths []float64) {
	for s := range signals {
		strength, _ := k.compare(s, a, b)
		strengths = append(strengths, strength)
	}
	for _, t := range traits {
		strengths = append(strengths, t.of(a)+t.of(b))
	}
	return append(strengths, 1)
}

// ClueWeights returns those of the clues, and last their intercept.
func ClueWeights() (weights []Weight) {
	for i, c := range clues {
		weights = append(weights, Weight{Name: c.name, Value: &clues[i].weight})
	}
	return append(weights, Weight{Name: "intercept", Value: &classIntercept})
}

// Clues returns what each of [ClueWeights] is multiplied by.
func (k *Corpus) Clues(cases []*Case) (values []float64) {
	s := survey{k, cases, k.wordingOf(cases)}
	for _, c := range clues {
		values = append(values, c.of(s))
	}
	return append(values, 1)
}

func (k *Corpus) Neighbours(c *Case) []*Case { return k.neighbours(c, maxNeighbours) }
