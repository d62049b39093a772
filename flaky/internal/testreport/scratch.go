package testreport

import (
	"fmt"
	"io"
	"os"
)

// A Scratch is a temporary file.
type Scratch struct{ *os.File }

// NewScratch returns a temporary file that holds content, to be read from its start.
func NewScratch(content io.Reader) (Scratch, error) {
	f, err := os.CreateTemp("", "whackamole-*")
	if err != nil {
		return Scratch{}, fmt.Errorf("a temporary file is needed: %w", err)
	}
	if _, err = io.Copy(f, content); err == nil {
		_, err = f.Seek(0, io.SeekStart)
	}
	return Scratch{f}, err
}

// Discard closes and removes the file, if there is one.
func (s Scratch) Discard() {
	if s.File != nil {
		_ = s.Close()
		_ = os.Remove(s.Name())
	}
}
