package repair

import (
	"fmt"
	"strings"
	"sync"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
	"github.com/whackamole/whackamole/umbrella/internal/worktree"
)

// A job is one worker's turn.
type job struct {
	role, folder, charter string // the folder is under phases

	printed string
	outcome trial.Outcome
}

// dispatch gives each job's charter to a command of its own, all at once, and returns the
// files that they changed. It keeps the brief as it was, since no worker may rewrite what it is judged by.
func (s *session) dispatch(line string, jobs ...*job) (changed []string) {
	s.rec.Spent.Dispatches++
	before, contract := s.code, s.read(briefFile)
	var roles []string
	for _, j := range jobs {
		roles = append(roles, j.role)
		s.keep("phases/"+j.folder+"/CHARTER.md", j.charter)
	}
	if s.persist(); s.Failed() {
		return nil
	}
	var workers sync.WaitGroup
	for _, j := range jobs {
		workers.Go(func() { s.work(line, j) })
	}
	workers.Wait()

	if now, err := s.folder.Read(artifacts + briefFile); now != contract || err != nil {
		s.miss("the %s changed brief.md, which was put back", strings.Join(roles, " or "))
		// Both are written after an interrupt too, for the edit may be the user's.
		err := s.folder.Write(s.numbered(jobs[0].folder+"/archive", briefFile), now)
		if err == nil {
			err = s.folder.Write(artifacts+briefFile, contract)
		}
		s.Fail(err)
	}
	s.readFiles()
	return worktree.Changed(before, s.code)
}

// work runs beside other jobs, so it changes nothing in the session.
func (s *session) work(line string, j *job) {
	var stdout trial.Ends
	cmd := s.longCommand(line, &stdout)
	cmd.Input, cmd.Env = j.charter, []string{"WHACKAMOLE_ROLE=" + j.role, "WHACKAMOLE_PHASE=" + string(s.gate.Phase), "WHACKAMOLE_RUN_ROOT=" + s.folder.Path("")}
	j.outcome = s.Run(j.role, cmd)
	j.printed = j.outcome.Redact(stdout.String())
	s.keep(lastMessage(j.folder), j.printed)
	s.keep(s.numbered(j.folder+"/reports", "output.txt"), j.outcome.Redacted()+"\n"+j.outcome.Ending()+"\n")
}

func lastMessage(folder string) string { return "phases/" + folder + "/last-messages/last-message.txt" }

func (s *session) numbered(folder, name string) string {
	return fmt.Sprintf("phases/%s/%02d-%s", folder, s.rec.Spent.Dispatches, name)
}

// delegate gives the implementer a charter until check, which sees its last message, opens
// the gate. Each turn spends one attempt, and starts the gate afresh.
func (s *session) delegate(charter, goal string, check func(message string)) {
	for s.shut() && s.rec.Escalation == "" && !s.Failed() {
		if s.rec.Spent.Attempts >= s.allowed(Attempts, maxAttempts) {
			s.trip(Attempts, "the implementer did not %s in %s", goal, english.Plural(s.rec.Spent.Attempts, "attempt"))
			return
		}
		j := &job{role: "implementer", folder: "implement", charter: s.render(charter+"-charter", "")}
		s.gate = newGate(s.gate.Phase)
		s.rec.Spent.Attempts++
		s.dispatch(s.rec.Implementer, j)
		if s.observe("The implementer made attempt %d (%s).", s.rec.Spent.Attempts, j.outcome.Ending()); !j.outcome.Passed() {
			s.miss("the implementer failed (%s)", j.outcome.Summary())
		}
		check(ending(j.printed))
	}
}

// ending returns the end of a worker's message, where it sums up.
func ending(message string) string {
	const kept = 4000
	return strings.ToValidUTF8(message[max(0, len(message)-kept):], "")
}
