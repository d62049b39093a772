package umbrella

import (
	"cmp"
	"maps"
	"slices"
)

func first[T any](list []T, n int) []T { return list[:min(len(list), n)] }

func last[T any](n int, list []T) []T { return list[max(0, len(list)-n):] }

func mapped[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func flatMapped[T, U any](items []T, convert func(T) []U) []U {
	return slices.Concat(mapped(items, convert)...)
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// distinct keeps the first of each item, in order.
func distinct[T comparable](items []T) []T {
	seen := map[T]int{}
	return where(items, func(item T) bool {
		seen[item]++
		return seen[item] == 1
	})
}

// byCount returns the distinct values, the most frequent first.
func byCount(values []string) (ranked []string, counts map[string]int) {
	counts = map[string]int{}
	for _, value := range values {
		counts[value]++
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }), counts
}
