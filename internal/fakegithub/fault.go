package fakegithub

import (
	"net/http"
	"strconv"
	"strings"
)

// A Fault is a way for a request to go wrong. The zero Fault is none.
type Fault string

// The faults. Only CutOff and the two lost replies let a write take effect.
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
	EmptyObject  Fault = "200 with {}"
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

// preempts answers c in place of its handler, if f is such a fault.
func (f Fault) preempts(c *Call) bool {
	switch f {
	case BadGateway:
		c.header = http.Header{"Content-Type": {"text/html"}, "Retry-After": {"0"}} // so that tests need not wait
		c.status, c.reply = http.StatusBadGateway, []byte("<html>Bad Gateway</html>")
	case Throttle403, Throttle429:
		status := http.StatusForbidden
		if f == Throttle429 {
			status = http.StatusTooManyRequests
		}
		setQuotaHeaders(c.header, c.server.remaining)
		c.header.Set("Retry-After", "1")
		c.Fail(status, "You have exceeded a secondary rate limit.")
	case QuotaSpent:
		setQuotaHeaders(c.header, 0)
		c.Fail(http.StatusForbidden, "API rate limit exceeded.")
	case Unauthorized:
		c.Fail(http.StatusUnauthorized, "Bad credentials")
	case Forbidden:
		setQuotaHeaders(c.header, c.server.remaining)
		c.Fail(http.StatusForbidden, "Resource not accessible by personal access token")
	case NotFound:
		c.NotFound()
	case EmptyList:
		c.JSON(http.StatusOK, []struct{}{})
	case EmptyObject:
		c.JSON(http.StatusOK, struct{}{})
	case Drop, Hang:
	default:
		return false
	}
	return true
}

// deliver sends c's reply, or what f leaves of it.
func (f Fault) deliver(w http.ResponseWriter, c *Call) {
	if f == Hang {
		<-c.Request.Context().Done()
	}
	if f == Drop || f == LostReply || f == Hang {
		panic(http.ErrAbortHandler)
	}
	if f == EmptyPage {
		c.reply = []byte("[]")
	}
	for name, values := range c.header {
		w.Header()[name] = values
	}
	if len(c.reply) > 0 {
		w.Header().Set("Content-Length", strconv.Itoa(len(c.reply)))
	}
	w.WriteHeader(c.status)
	if f == CutOff {
		_, _ = w.Write(c.reply[:len(c.reply)/2])
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
	_, _ = w.Write(c.reply)
}
