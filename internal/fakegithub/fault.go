package fakegithub

import (
	"encoding/json"
	"maps"
	"net/http"
	"strconv"
	"strings"
)

// A Fault is a way for a request to go wrong. The zero Fault is none.
type Fault string

// The faults. Of those that fail, only CutOff and the two lost replies let a write take effect.
const (
	BadGateway   Fault = "502"
	Drop         Fault = "dropped connection"
	CutOff       Fault = "cut-off body"
	LostReply    Fault = "carried out, then dropped"
	LostIn502    Fault = "carried out, then 502"
	Throttle403  Fault = "403 with Retry-After: 1"
	Throttle429  Fault = "429 with Retry-After: 1"
	QuotaSpent   Fault = "403 until the next hour"
	Unauthorized Fault = "401"
	Forbidden    Fault = "403 for want of a permission"
	NotFound     Fault = "404"
	EmptyList    Fault = "200 with []"
	EmptyPage    Fault = "200 with [] and the link to the next page"
	ShortList    Fault = "200 without the list's last item"
	EmptyObject  Fault = "200 with {}"
	RateLimited  Fault = "200 with the GraphQL error RATE_LIMITED"
	NoScope      Fault = "200 with the GraphQL error INSUFFICIENT_SCOPES"
	Hang         Fault = "no reply until the client gives up"
)

// Always is a number of times for [Server.Inject].
const Always = -1

// Inject spoils the next so many requests whose [Request.String] holds match,
// such as "POST /repos/acme/shop/issues" or "/pulls/comments". Pages after the
// first are asked for below /repositories/ID.
func (s *Server) Inject(fault Fault, match string, times int) {
	s.InjectFunc(func(r Request) Fault {
		if times == 0 || !strings.Contains(r.String(), match) {
			return ""
		}
		times--
		return fault
	})
}

// InjectFunc asks choose about each request, before it is served and under the
// server's lock.
func (s *Server) InjectFunc(choose func(Request) Fault) {
	s.Do(func() { s.faults = append(s.faults, choose) })
}

func (s *Server) faultFor(r Request) Fault {
	for _, choose := range s.faults {
		if fault := choose(r); fault != "" {
			return fault
		}
	}
	return ""
}

// refusals are the replies that stand in for the handler's.
var refusals = map[Fault]Reply{
	BadGateway:   {http.StatusBadGateway, http.Header{"Retry-After": {"0"}}, []byte("<html>Bad Gateway</html>")}, // so that tests need not wait
	Throttle403:  Failure(http.StatusForbidden, "You have exceeded a secondary rate limit.").with("Retry-After", "1"),
	Throttle429:  Failure(http.StatusTooManyRequests, "You have exceeded a secondary rate limit.").with("Retry-After", "1"),
	QuotaSpent:   Failure(http.StatusForbidden, "API rate limit exceeded.").with("X-RateLimit-Remaining", "0"),
	Unauthorized: Failure(http.StatusUnauthorized, "Bad credentials"),
	Forbidden:    Failure(http.StatusForbidden, "Resource not accessible by personal access token"),
	NotFound:     Failure(http.StatusNotFound, "Not Found"),
	EmptyList:    OK([]struct{}{}),
	EmptyObject:  OK(struct{}{}),
	RateLimited:  graphQLReply(nil, refusal{Code: "RATE_LIMITED", Message: "API rate limit exceeded"}),
	NoScope:      graphQLReply(nil, noScope),
	Drop:         {},
	Hang:         {},
}

// spoil returns what f leaves of the answer, which it may not even ask for.
func (f Fault) spoil(answer func() Reply) Reply {
	if refusal, refused := refusals[f]; refused {
		return refusal
	}
	reply := answer()
	var items []json.RawMessage
	switch {
	case f == LostIn502:
		return refusals[BadGateway]
	case f == EmptyPage:
		return refusals[EmptyList]
	case f == ShortList && json.Unmarshal(reply.body, &items) == nil:
		return OK(items[:max(len(items)-1, 0)])
	}
	return reply
}

// deliver sends a reply, or the part of it that f lets through.
func (f Fault) deliver(w http.ResponseWriter, r *http.Request, reply Reply) {
	if f == Hang {
		<-r.Context().Done()
	}
	if f == Drop || f == LostReply || f == Hang {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), reply.header)
	w.Header().Set("Content-Length", strconv.Itoa(len(reply.body)))
	w.WriteHeader(reply.status)
	if f == CutOff {
		reply.body = reply.body[:len(reply.body)/2]
	}
	_, _ = w.Write(reply.body)
}
