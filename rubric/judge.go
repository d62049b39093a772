package rubric

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/reader"
	"github.com/whackamole/whackamole/internal/reader/shell"
	"github.com/whackamole/whackamole/rubric/internal/critic"
)

// A Judge is a person or a model that reads what code cannot: what a plan
// proposes, its class and its evidence. Only a judge approves a plan, and it
// cannot lift what code has proved. If it fails, runs out of time or gives a quote
// that is not in the plan, its answer is discarded and the plan needs a human.
type Judge func(ctx context.Context, question Question) (Answer, error)

// ErrPending is for a [Judge] to return, wrapped or not, when its answer will come
// later. The review then fails with that error, and gives no verdict.
var ErrPending = errors.New("the judge has not answered yet")

// A Question is what a judge is shown. For a diff or a pull request, the text of
// Plan is the description followed by the diff.
type Question struct {
	Plan   Plan
	Rubric *Rubric
	Result *Result // what code has found; the judge's own copy

	subject   critic.Subject
	now       time.Time
	hints     []Finding
	knowledge []Link
}

// Digest identifies the words of the plan.
func (q Question) Digest() string {
	sum := sha256.Sum256([]byte(oneLine(q.Plan.Text)))
	return fmt.Sprintf("%x", sum[:4])
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// CommandJudge returns a judge that runs a line in the system's shell. The
// command reads [Question.Prompt] on its standard input, and prints an [Answer]
// as JSON.
func CommandJudge(line string) Judge { return PromptJudge(shell.Reader(line)) }

// PromptJudge returns a judge that gives [Question.Prompt] to ask, and finds an
// [Answer] in JSON in the reply.
func PromptJudge(ask func(ctx context.Context, prompt string) (reply string, err error)) Judge {
	return func(ctx context.Context, question Question) (Answer, error) {
		return reader.Ask[Answer](ctx, ask, question.Prompt())
	}
}

// consult returns the judge's verified answer.
func (q Question) consult(ctx context.Context, o Options) (Answer, error) {
	if len(q.Plan.Text) > maxPlan {
		return Answer{}, fmt.Errorf("it was not asked, as the change is larger than the limit of %d KiB", maxPlan>>10)
	}
	shown := q
	shown.Plan.Linked, shown.Plan.Others = slices.Clone(q.Plan.Linked), slices.Clone(q.Plan.Others)
	answer, err := ask(ctx, shown, o)
	if err != nil {
		return answer, err
	}
	return q.verify(answer)
}

// ask returns at the deadline even if the judge ignores its context.
func ask(ctx context.Context, question Question, o Options) (Answer, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, o.JudgeTimeout, fmt.Errorf("no answer within %s", o.JudgeTimeout))
	defer cancel()
	var answer Answer
	done := make(chan error, 1)
	go func() {
		err := errors.New("the judge stopped without an answer")
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("the judge panicked: %v", p)
			}
			done <- err
		}()
		answer, err = o.Judge(ctx, question)
	}()
	select {
	case err := <-done:
		return answer, err
	case <-ctx.Done():
		// A command is being ended now, and must be gone before the program exits.
		select {
		case <-done:
		case <-time.After(judgeGrace):
		}
		return Answer{}, context.Cause(ctx)
	}
}

const judgeGrace = 200 * time.Millisecond
