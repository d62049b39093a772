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
// hold it. For each block of 64 entries and each hash of four bytes, one word
// says which of those entries has four such bytes in a row.
type searchIndex [][1 << bucketBits]uint64

func newSearchIndex(entries []*Entry) searchIndex {
	s := make(searchIndex, (len(entries)+blockSize-1)/blockSize)
	Parallel(len(s), func(b int) {
		for i, e := range entries[b*blockSize : min((b+1)*blockSize, len(entries))] {
			for bucket := range buckets(e.Text) {
				s[b][bucket] |= 1 << i
			}
		}
	})
	return s
}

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
		blocks := x.search()
		for b := range blocks {
			maybe := ^uint64(0)
			for bucket := range buckets(substring) {
				if maybe &= blocks[b][bucket]; maybe == 0 {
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
