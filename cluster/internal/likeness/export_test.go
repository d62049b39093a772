package likeness

// Weighed returns the names of the signals and traits, and which are set by hand.
func Weighed() (names []string, byHand []bool) {
	for _, s := range signals {
		names, byHand = append(names, s.name), append(byHand, s.byHand)
	}
	for _, t := range traits {
		names, byHand = append(names, t.name), append(byHand, t.byHand)
	}
	return append(names, "intercept"), append(byHand, false)
}

// Weights returns where each of their weights is kept.
func Weights(blind bool) (weights []*float64) {
	add := func(seeing, notSeeing *float64) {
		if blind {
			seeing = notSeeing
		}
		weights = append(weights, seeing)
	}
	for i := range signals {
		add(&signals[i].weight, &signals[i].blind)
	}
	for i := range traits {
		add(&traits[i].weight, &traits[i].blind)
	}
	add(&intercept, &blindIntercept)
	return weights
}

// Strengths returns what each weight is multiplied by.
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

func (k *Corpus) Neighbours(c *Case) []*Case { return k.neighbours(c, maxNeighbours) }
