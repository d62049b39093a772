package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/criticmark"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/reader"
	"github.com/whackamole/whackamole/internal/reader/shell"
)

// A FixForward opens the pull request that a breached threshold calls for. All
// its fields are required.
type FixForward struct {
	// Repo is "owner/name", and Author the automation's login there. A pull
	// request elsewhere or by anyone else is refused.
	Repo, Author string
	// Open makes the change that request.Body describes, and opens a pull request
	// from request.Branch. If that branch has one already, Open must return it and
	// open none: that is what keeps the action single. It may take hours. With
	// [errors.ErrUnsupported] it says that it did nothing and never will, and the
	// gate files a ticket instead; any other error is tried again by a later run.
	Open func(ctx context.Context, request PullRequest) (PullRequest, error)
}

// A PullRequest is one that is asked for, or one that exists. One that exists
// must keep the end of the title and the marker in the body that were asked for.
type PullRequest struct {
	Repo   string `json:"repo"`
	Branch string `json:"branch"`
	Title  string `json:"title"`
	Body   string `json:"body"`
	Author string `json:"author"`
	URL    string `json:"url"`

	_ [0]func()
}

// CommandOpener returns a [FixForward.Open] that runs a shell command. The command
// reads the request as JSON, and prints the pull request as JSON.
func CommandOpener(command string) func(context.Context, PullRequest) (PullRequest, error) {
	return func(ctx context.Context, request PullRequest) (opened PullRequest, err error) {
		data, err := json.Marshal(request)
		if err != nil {
			return opened, err
		}
		return reader.Ask[PullRequest](ctx, shell.Reader(command), string(data)+"\n")
	}
}

var errCannotAct = errors.New("the threshold is breached, and a person must file the fix-forward action: the tracker cannot do so without risk of a duplicate")

const actionLabel = "Fix-forward action: "

// actionAddress reads back the address in the gate's record of the action.
func actionAddress(body string) string {
	_, rest, _ := strings.Cut(body, actionLabel)
	line, _, _ := strings.Cut(rest, "\n")
	return strings.Trim(line, "` \r")
}

// settleAction sets the figures' Action to the one that exists, or that it takes
// if one is due, and records it.
func (w *watch) settleAction(ctx context.Context) error {
	err := w.findAction(ctx)
	for _, step := range []func(context.Context) error{w.mayAct, w.lease, w.findAction, w.openPull, w.fileTicket} {
		if err == nil && w.figures.Action == "" && w.figures.Threshold == Breached {
			err = step(ctx)
		}
	}
	switch {
	case errors.Is(err, errCannotAct):
		_, _, postErr := w.post(ctx, w.coordinator, w.key(stepNeedsHuman), fmt.Sprintf(
			"needs-human: %v. File this ticket as the gate's user, and the next run will finalize.\n\n%s\n%s",
			err, escape.Fence("", w.actionTitle()+"\n\n"+w.actionBody()), w.Monitor.marker(stepNeedsHuman)))
		return errors.Join(err, postErr)
	case w.figures.Action != "":
		_, _, err = w.post(ctx, w.coordinator, w.key(stepAction), actionLabel+escape.Code(w.figures.Action)+"\n\n"+w.Monitor.marker(stepAction))
	}
	return err
}

func (w *watch) mayAct(context.Context) error {
	if w.Monitor.FixForward == nil && w.tracker.Create == nil {
		return errCannotAct
	}
	return nil
}

// findAction looks for an action that exists: on record, or as a ticket.
func (w *watch) findAction(ctx context.Context) error {
	if w.figures.Action = w.state.action; w.figures.Action != "" {
		return nil
	}
	query := Query{Project: w.actionProject(), TitleSuffix: w.titleSuffix()}
	ids, err := w.tracker.List(ctx, query)
	for i := 0; i < len(ids) && err == nil && w.figures.Action == ""; i++ {
		var t *Ticket
		if t, err = w.tracker.Get(ctx, ids[i]); err == nil && query.matches(t) && t.Creator == w.user && w.carriesMarker(t.Description) {
			w.figures.Action = cmp.Or(t.URL, t.ID)
		}
	}
	if err != nil {
		return fmt.Errorf("search for the action: %w", err)
	}
	return nil
}

func (w *watch) carriesMarker(text string) bool {
	return slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
		_, m := criticmark.Cut(line)
		return m != nil && w.Monitor.step(m) == stepAction
	})
}

// openPull does nothing where pull requests are not set up or not supported. After
// any other error one may exist, and a ticket would be a second action.
func (w *watch) openPull(ctx context.Context) error {
	fix := w.Monitor.FixForward
	if fix == nil {
		return nil
	}
	request := PullRequest{
		Repo: fix.Repo, Author: fix.Author, Branch: "flaky-critic-monitoring/" + w.Monitor.runKey(),
		Title: w.actionTitle(), Body: w.actionBody(),
	}
	var pull PullRequest
	err := w.whileLeased(ctx, func(ctx context.Context) (err error) {
		pull, err = fix.Open(ctx, request)
		return err
	})
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	} else if err != nil {
		return fmt.Errorf("open the fix-forward pull request: %w", err)
	}
	address, err := url.Parse(pull.URL)
	var fault string
	switch {
	case err != nil || !strings.EqualFold(pull.Repo, fix.Repo) || !strings.HasPrefix(strings.ToLower(address.Path), strings.ToLower("/"+fix.Repo+"/")):
		fault = "is not in " + fix.Repo
	case !strings.EqualFold(pull.Author, fix.Author):
		fault = "is not by " + fix.Author
	case pull.Branch != request.Branch:
		fault = "is not from the branch " + request.Branch
	case !strings.HasSuffix(pull.Title, w.titleSuffix()):
		fault = fmt.Sprintf("has a title that does not end in %q", w.titleSuffix())
	case !w.carriesMarker(pull.Body):
		fault = "lacks the action marker with this run key"
	default:
		w.figures.Action = pull.URL
		return nil
	}
	return fmt.Errorf("the fix-forward pull request %q %s", pull.URL, fault)
}

func (w *watch) fileTicket(ctx context.Context) error {
	if w.tracker.Create == nil {
		return errCannotAct
	}
	if err := w.holding(ctx); err != nil {
		return err
	}
	for attempt := range maxAttempts {
		t, err := w.tracker.Create(ctx, w.coordinator.Ticket, &Ticket{
			Key: w.key("ticket").id(attempt), Title: w.actionTitle(), Description: w.actionBody(), Project: w.actionProject(),
		})
		switch {
		case err == nil, errors.Is(err, ErrExists) && t != nil && t.Creator == w.user:
			w.figures.Action = cmp.Or(t.URL, t.ID)
			return nil
		case !errors.Is(err, ErrExists) || t == nil:
			return fmt.Errorf("file the fix-forward ticket: %w", err)
		}
	}
	return fmt.Errorf("file the fix-forward ticket: other users have taken all %d of its keys", maxAttempts)
}

func (w *watch) actionProject() string { return cmp.Or(w.Project, w.coordinator.Project) }

func (w *watch) titleSuffix() string { return w.coordinator.ID + " monitoring" }

func (w *watch) actionTitle() string {
	return "Ask for the statements that plans leave out — " + w.titleSuffix()
}

func (w *watch) actionBody() string {
	var b strings.Builder
	fmt.Fprintf(&b, "In the run %s, %d of %d gated plans bounced only for a missing statement. The limit is %s.\n\n",
		w.Monitor.runKey(), w.figures.Bounced, w.figures.Gated, percent(w.Monitor.Threshold))
	for _, count := range w.figures.Rules {
		if count.StatementMissing > 0 {
			fmt.Fprintf(&b, "- Left out of %d: the statement that %s asks for.\n", count.StatementMissing, escape.Markdown(count.Rule))
		}
	}
	fmt.Fprintf(&b, "\nMake each a required field of %s. If the evidence for it is not being collected, change the "+
		"investigation's steps instead. Put each requirement in one place, and do not weaken the rules to lower the rate.\n\n",
		escape.Markdown(w.Monitor.Template))
	return b.String() + w.Monitor.marker(stepAction)
}
