package flaky

import (
	"iter"
	"maps"
	"slices"
)

// filter returns a new slice of the items that keep accepts.
func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func count[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}

// lastIndex returns -1 if no item matches.
func lastIndex[T any](items []T, matches func(T) bool) int {
	i := len(items) - 1
	for i >= 0 && !matches(items[i]) {
		i--
	}
	return i
}

func first[T any](n int, items []T) []T { return items[:min(n, len(items))] }

// chunks yields each series of neighbours that have the same key.
func chunks[T any, K comparable](items []T, key func(T) K) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for len(items) > 0 {
			n, shared := 1, key(items[0])
			for n < len(items) && key(items[n]) == shared {
				n++
			}
			if !yield(items[:n:n]) {
				return
			}
			items = items[n:]
		}
	}
}

// commonest returns the name with the highest count, and of several the first by name.
func commonest(counts map[string]int) (name string, most int) {
	for _, candidate := range slices.Sorted(maps.Keys(counts)) {
		if counts[candidate] > most {
			name, most = candidate, counts[candidate]
		}
	}
	return name, most
}

// remember returns slow with its latest answers kept.
func remember[K comparable, V any](slow func(K) V) func(K) V {
	const kept = 1000
	answers := map[K]V{}
	return func(key K) V {
		answer, known := answers[key]
		if !known {
			if len(answers) == kept {
				clear(answers)
			}
			answer = slow(key)
			answers[key] = answer
		}
		return answer
	}
}

// share divides, and never multiplies a threshold, so that a boundary is exact.
func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
