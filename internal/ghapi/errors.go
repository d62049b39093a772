package ghapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/google/go-github/v62/github"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/httpretry"
)

// An Error is a call that failed. It never holds the token.
type Error struct {
	// Status is GitHub's answer. It is 0 for a rate limit, and when no usable answer came.
	Status  int
	Message string // one line, with any validation errors

	request              string // "GET /path"
	needs                string // the permissions that GitHub would have accepted
	anonymous, throttled bool
	cause                error
}

// ErrShort is a list that is shown to be incomplete, which GitHub sends with no error.
var ErrShort error = &Error{Message: "GitHub's list left out some that exist, and may have left out more"}

func (e *Error) Error() string {
	return strings.TrimSuffix(strings.TrimPrefix(e.request+": ", ": ")+e.why()+"; "+e.remedy(), "; ")
}

func (e *Error) Unwrap() error { return e.cause }

func (e *Error) why() string {
	if e.Status == 0 || e.Status == http.StatusOK {
		return e.Message
	}
	return fmt.Sprintf("GitHub answered %d (%s)", e.Status, cmp.Or(e.Message, http.StatusText(e.Status)))
}

func (e *Error) remedy() string {
	denied := e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden || e.Status == http.StatusNotFound
	switch {
	case errors.Is(e, ErrShort):
		return "try again"
	case e.throttled && e.anonymous:
		return "set GH_TOKEN for a higher limit"
	case e.throttled:
		return "try again then, or allow a longer wait"
	case denied && e.anonymous:
		return "a private repository needs a token: set GH_TOKEN"
	case e.Status == http.StatusUnauthorized:
		return "the token is wrong or has expired"
	case e.Status == http.StatusForbidden && e.needs != "":
		return "give the token the permission " + e.needs
	case e.Status == http.StatusNotFound:
		return "check the name, and that the token may see it"
	case denied:
		return "check the token's permissions"
	case e.Status >= http.StatusInternalServerError && strings.HasPrefix(e.request, http.MethodGet):
		return "try again later"
	}
	return ""
}

// failureIn returns the *Error in err, or nil.
func failureIn(err error) (failed *Error) {
	errors.As(err, &failed)
	return failed
}

// Status returns the HTTP status behind err, or 0.
func Status(err error) int { return cmp.Or(failureIn(err), &Error{}).Status }

// Missing reports a 404 or 410: the thing does not exist, or the token may not see it.
func Missing(err error) bool {
	return Status(err) == http.StatusNotFound || Status(err) == http.StatusGone
}

// Throttled reports a rate limit that was not waited out.
func Throttled(err error) bool { return cmp.Or(failureIn(err), &Error{}).throttled }

// Fatal reports an error that should end a whole read instead of leaving a gap
// in it: the context has ended, or the token is refused.
func Fatal(err error) bool {
	return err != nil && (failureIn(err) == nil || Status(err) == http.StatusUnauthorized)
}

// MayHaveHappened reports whether a write that failed with err may have been
// carried out all the same, so that the caller must look before it tries again.
func MayHaveHappened(err error) bool {
	status := Status(err)
	return err != nil && !Throttled(err) && (status == 0 || status >= http.StatusInternalServerError)
}

// Gap describes what could not be read because of err.
func Gap(what string, err error) churn.Gap {
	if failed := failureIn(err); failed != nil {
		return churn.Gap{What: what, Why: failed.why(), Remedy: failed.remedy()}
	}
	return churn.Gap{What: what, Why: escape.Line(err.Error())}
}

// explain makes an *Error of what went wrong with r, unless it is nil or the end of the context.
func (c *Client) explain(r *request, err error) error {
	// Only the context's own errors come bare. A client's timeout wraps one.
	if err == nil || err == context.Canceled || err == context.DeadlineExceeded { //nolint:errorlint // see above
		return err
	}
	tidy := func(s string) string { return escape.Shorten(escape.Line(c.scrub(s)), 400) }
	failed := *cmp.Or(failureIn(err), &Error{Message: err.Error()})
	if c.scrub(err.Error()) == err.Error() {
		failed.cause = err
	}
	failed.request, failed.anonymous = r.to(r.url, nil).Method()+" "+c.scrub(r.url.EscapedPath()), !c.HasToken()
	failed.Message, failed.needs = tidy(failed.Message), tidy(failed.needs)
	return &failed
}

// refusal is the error for an answer that is no success.
func refusal(reply *httpretry.Reply) *Error {
	var answer github.ErrorResponse
	_ = json.Unmarshal(reply.Body, &answer) // a proxy's page of HTML has no message
	for _, detail := range answer.Errors {
		answer.Message += ": " + cmp.Or(detail.Message, strings.TrimSpace(detail.Field+" "+detail.Code))
	}
	return &Error{Status: reply.Status, Message: answer.Message, needs: reply.Header.Get("X-Accepted-GitHub-Permissions")}
}
