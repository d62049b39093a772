package text

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryPhraseCanCount(t *testing.T) {
	for _, index := range []cueIndex{verbIndex(), titleIndex(), bodyIndex()} {
		for _, phrases := range index {
			for _, p := range phrases {
				var words []string
				for _, slot := range p.slots {
					words = append(words, slot[0])
				}
				for _, word := range slices.Concat(slices.Concat(p.slots...), p.later) {
					if word != "#" && word != "*error" {
						assert.Equal(t, []string{word}, cueWords(word), "no message has this word")
					}
				}
				if p.later != nil {
					words = append(words, "cart", p.later[0])
				}
				assert.Equal(t, p.cue.name, index.match(words).cue.name, "%q is in two cues", words)
			}
		}
	}
}

func BenchmarkSuspicion(b *testing.B) {
	const body = "When the peer closed first, the timer was never stopped, which caused a second close.\n\nFixes #12\nSigned-off-by: A <a@example.com>"
	for b.Loop() {
		Suspicion("pool: stop the idle timer before closing (#13)", body)
	}
}
