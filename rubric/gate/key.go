package gate

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
)

// A key names one thing that the gate writes at most once. The tracker enforces
// that by refusing a second use of the ID. Tickets hold these IDs for good, so
// the way in which they are derived is a stored format.
type key [12]byte

// maxAttempts is how many IDs a key has, for when others have taken the first.
const maxAttempts = 16

func keyOf(parts ...string) key {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part) // a hash never fails
	}
	return key(hash.Sum(nil))
}

func randomKey() key { return keyOf(rand.Text()) }

// stem returns a version 4 UUID less its last byte: the key, and a checksum that
// tells it from IDs that the tracker chose.
func (k key) stem() string {
	k[6], k[8] = k[6]&0x0f|0x40, k[8]&0x3f|0x80
	check := sha256.Sum256(k[:])
	return fmt.Sprintf("%x-%x-%x-%x-%x%x", k[:4], k[4:6], k[6:8], k[8:10], k[10:], check[:3])
}

func (k key) id(attempt int) string { return fmt.Sprintf("%s%02x", k.stem(), attempt) }

// names reports whether id is one of k's IDs.
func (k key) names(id string) bool { return strings.HasPrefix(id, k.stem()) }

// keyIn returns the key from which id was made, if it was made from one.
func keyIn(id string) (key, bool) {
	data, err := hex.DecodeString(strings.ReplaceAll(id, "-", ""))
	if err != nil || len(data) < len(key{}) {
		return key{}, false
	}
	return key(data), key(data).names(id)
}

// revisionBytes is how much of a verdict's key represents the plan's revision.
const revisionBytes = 6

// sameRevision reports whether two verdicts' keys are for one revision of a plan,
// whatever was said about it in between.
func (k key) sameRevision(other key) bool {
	return [revisionBytes]byte(k[:]) == [revisionBytes]byte(other[:])
}
