package main

import (
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/whackamole/whackamole/secrets"
)

// A progress draws one bar on standard error, if that is a terminal. Its zero
// value is ready, and safe for concurrent use.
type progress struct {
	mu    sync.Mutex
	bar   *progressbar.ProgressBar
	stage string
}

// show says that done of total steps of a stage are over. A total of 0 is unknown.
func (p *progress) show(stage string, done, total int) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if total == 0 {
		total = -1 // a spinner
	}
	if p.bar == nil || stage != p.stage || total > 0 && total != p.bar.GetMax() {
		p.erase()
		p.stage = stage
		p.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(secrets.Redact(stage)), progressbar.OptionShowCount(),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0))
	}
	_ = p.bar.Set(done) // a bar that cannot be drawn is no reason to stop
}

// clear removes the bar, to make room for other output.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
}

func (p *progress) erase() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}
