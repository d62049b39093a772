package history

import (
	"iter"
	"math/bits"
	"strings"
)

const (
	gramBytes  = 4
	bucketBits = 12
	blockSize  = 64
)

// A searchIndex narrows a search for a substring to the few entries that may
// hold it. For each hash of four bytes, it has a bit for each entry that has
// four such bytes in a row, in blocks of 64.
type searchIndex [1 << bucketBits][]uint64

func newSearchIndex(entries []*Entry) *searchIndex {
	var s searchIndex
	for bucket := range s {
		s[bucket] = make([]uint64, blocks(entries))
	}
	Parallel(blocks(entries), func(b int) {
		var block [len(s)]uint64
		for i, e := range entries[b*blockSize : min((b+1)*blockSize, len(entries))] {
			for bucket := range buckets(e.Text) {
				block[bucket] |= 1 << i
			}
		}
		for bucket := range s {
			s[bucket][b] = block[bucket]
		}
	})
	return &s
}

func blocks(entries []*Entry) int { return (len(entries) + blockSize - 1) / blockSize }

func buckets(s string) iter.Seq[uint32] {
	const knuth = 2654435761
	return func(yield func(uint32) bool) {
		var gram uint32
		for i := range len(s) {
			if gram = gram<<8 | uint32(s[i]); i >= gramBytes-1 && !yield(gram*knuth>>(32-bucketBits)) {
				return
			}
		}
	}
}

// Containing yields the entries whose text holds substring, oldest first.
func (x *Index) Containing(substring string) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		var rows [][]uint64
		for bucket := range buckets(substring) {
			rows = append(rows, x.search()[bucket])
		}
		for b := range blocks(x.entries) {
			maybe := ^uint64(0)
			for _, row := range rows {
				if maybe &= row[b]; maybe == 0 {
					break
				}
			}
			for ; maybe != 0; maybe &= maybe - 1 {
				i := b*blockSize + bits.TrailingZeros64(maybe)
				if i < len(x.entries) && strings.Contains(x.entries[i].Text, substring) && !yield(x.entries[i]) {
					return
				}
			}
		}
	}
}
