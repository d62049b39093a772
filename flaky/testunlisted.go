package flaky

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/whackamole/whackamole/flaky/internal/testreport"
)

// unlistedTests keeps on disk the passes and skips of tests that have no record,
// so that one that fails later still gets its exact counts.
type unlistedTests struct {
	file testreport.Scratch
	out  *bufio.Writer // keeps its first error
	err  error
}

// An entry is a key, a report's index and an outcome.
const unlistedEntrySize = len(testKey{}) + 4 + 1

func (u *unlistedTests) add(key testKey, report int32, outcome testreport.Outcome) {
	if u.out == nil {
		u.file, u.err = testreport.NewScratch(io.MultiReader())
		u.out = bufio.NewWriter(u.file)
	}
	entry := binary.LittleEndian.AppendUint32(append(u.out.AvailableBuffer(), key[:]...), uint32(report))
	_, _ = u.out.Write(append(entry, byte(outcome)))
}

func (u *unlistedTests) replay(visit func(testKey, int32, testreport.Outcome)) error {
	if u.out == nil {
		return nil
	} else if err := cmp.Or(u.err, u.out.Flush()); err != nil {
		return err
	}
	in := bufio.NewReader(io.NewSectionReader(u.file, 0, math.MaxInt64))
	for entry := make([]byte, unlistedEntrySize); ; {
		if _, err := io.ReadFull(in, entry); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		key, rest := testKey(entry), entry[len(testKey{}):]
		visit(key, int32(binary.LittleEndian.Uint32(rest)), testreport.Outcome(rest[4]))
	}
}
