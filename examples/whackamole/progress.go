package main

import (
	"cmp"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/whackamole/whackamole/secrets"
)

// A progress draws a bar on standard error, if that is a terminal. Its zero
// value is ready, and safe for concurrent use. All output clears the bar first.
type progress struct {
	hidden bool // as for one repository of a fleet
}

// drawn is the terminal's one bar.
var drawn struct {
	sync.Mutex
	bar   *progressbar.ProgressBar
	shape barShape
}

type barShape struct {
	stage   string
	total   int
	counted bool
}

// show says that done of total steps of a stage are over. A total of 0 is unknown.
func (p progress) show(stage string, done, total int) {
	if p.hidden || !term.IsTerminal(int(os.Stderr.Fd())) || os.Getenv("TERM") == "dumb" {
		return
	}
	drawn.Lock()
	defer drawn.Unlock()
	if shape := (barShape{stage, total, done+total > 0}); drawn.bar == nil || shape != drawn.shape {
		erase()
		drawn.bar, drawn.shape = shape.draw(), shape
	}
	_ = drawn.bar.Set(done) // a bar that cannot be drawn is no reason to stop
}

func (s barShape) draw() *progressbar.ProgressBar {
	options := []progressbar.Option{
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(secrets.Redact(s.stage)), progressbar.OptionSetWidth(20),
		progressbar.OptionThrottle(100 * time.Millisecond), progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish(),
	}
	if s.counted {
		options = append(options, progressbar.OptionShowCount())
	}
	const spinner = -1 // it turns by itself
	return progressbar.NewOptions(cmp.Or(s.total, spinner), options...)
}

// clear removes the bar.
func (progress) clear() {
	drawn.Lock()
	defer drawn.Unlock()
	erase()
}

func erase() {
	if drawn.bar != nil {
		_ = drawn.bar.Finish()
		drawn.bar = nil
	}
}
