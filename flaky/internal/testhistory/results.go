package testhistory

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
)

// Counts are what one test did in one run.
type Counts struct {
	Passed, Failed, Skipped int32
	// Interrupted counts those of the Failed that say nothing about the test.
	Interrupted int32
	// Untimed counts those of the Failed that had no time, and Millis is the
	// time of the others.
	Untimed, Millis int32
}

// Replayed reports whether c, which is then zero, represents a pass that go test
// took from its cache. That shows the commit to be good, but is no new try.
func (c Counts) Replayed() bool { return c == Counts{} }

// Add adds other to c. A count that would overflow stays at its limit.
func (c *Counts) Add(other Counts) {
	theirs := other.fields()
	for i, field := range c.fields() {
		*field = int32(min(int64(*field)+int64(*theirs[i]), math.MaxInt32))
	}
}

// fields are in the stored order.
func (c *Counts) fields() [6]*int32 {
	return [...]*int32{&c.Passed, &c.Skipped, &c.Failed, &c.Interrupted, &c.Untimed, &c.Millis}
}

// alwaysStored is how many fields a test has that did not fail.
const alwaysStored = 3

// Results are the counts of a run's tests: a zlib stream of varints. Each test
// has the distance from the one before in the list of tests, and its fields.
type Results []byte

// maxResults bounds one run's unpacked results.
const maxResults = 16 << 20

// Pack returns the results of tests, which are named by their place in the list.
func Pack(tests map[int]Counts) Results {
	var plain []byte
	next := 0
	for _, test := range slices.Sorted(maps.Keys(tests)) {
		c := tests[test]
		plain, next = binary.AppendUvarint(plain, uint64(test-next)), test+1
		for i, field := range c.fields() {
			if i < alwaysStored || c.Failed > 0 {
				plain = binary.AppendUvarint(plain, uint64(*field))
			}
		}
	}
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write(plain) // a buffer cannot fail
	_ = w.Close()
	return packed.Bytes()
}

// Each calls visit for each test, in the order of the list.
func (r Results) Each(visit func(test int, c Counts)) error {
	in, err := zlib.NewReader(bytes.NewReader(r))
	var plain bytes.Buffer
	if plain.Grow(64 << 10); err == nil {
		_, err = plain.ReadFrom(io.LimitReader(in, maxResults+1))
	}
	if err != nil {
		return fmt.Errorf("its results cannot be unpacked: %w", err)
	}
	rest, ok := plain.Bytes(), plain.Len() <= maxResults
	number := func() int32 {
		if len(rest) > 0 && rest[0] < 0x80 { // as nearly all are
			n := rest[0]
			rest = rest[1:]
			return int32(n)
		}
		n, size := binary.Uvarint(rest)
		ok = ok && size > 0 && n <= math.MaxInt32
		rest = rest[max(size, 0):]
		return int32(n)
	}
	for next := 0; ok && len(rest) > 0; {
		test := next + int(number())
		c := Counts{Passed: number(), Skipped: number(), Failed: number()}
		if c.Failed > 0 {
			c.Interrupted, c.Untimed, c.Millis = number(), number(), number()
		}
		if next = test + 1; ok {
			visit(test, c)
		}
	}
	if !ok {
		return errors.New("its results are cut off or too large")
	}
	return nil
}
