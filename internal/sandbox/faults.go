package sandbox

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
	"github.com/submitqueue/submit-queue/internal/sandbox/graph"
)

// Effect is what goes wrong.
type Effect string

// The effects. Those that replace the answer also work after the request has taken effect.
const (
	ServerError    Effect = "error"                // a 5xx answer
	Disconnect     Effect = "disconnect"           // no answer
	RateLimit      Effect = "rate_limit"           // the primary limit's answer
	SecondaryLimit Effect = "secondary_rate_limit" // the secondary limit's answer
	BadCredentials Effect = "bad_credentials"      // what an expired token gets
	Stale          Effect = "stale"                // the previous answer to the same read; see keepAnswers
	Partial        Effect = "partial"              // a GraphQL answer with a field lost
)

var effects = []Effect{ServerError, Disconnect, RateLimit, SecondaryLimit, BadCredentials, Stale, Partial}

// Fault is something to go wrong, and with which requests. A hook's fault needs only the first group of fields.
type Fault struct {
	Effect  Effect `json:"effect"`
	Status  int    `json:"status,omitempty"`  // of a ServerError; by default 502
	Seconds int    `json:"seconds,omitempty"` // that a limit claims to last; by default 60
	Field   string `json:"field,omitempty"`   // that a Partial answer loses; by default the first that may be null

	User   string `json:"user,omitempty"`
	Kind   string `json:"kind,omitempty"`
	Method string `json:"method,omitempty"`
	Path   string `json:"path,omitempty"` // a part of the path
	Body   string `json:"body,omitempty"` // a part of an API request's body
	Write  bool   `json:"write,omitempty"`
	After  bool   `json:"after,omitempty"` // strike once the request has taken effect
	Skip   int    `json:"skip,omitempty"`  // matching requests to let pass first
	Times  int    `json:"times,omitempty"` // by default once; -1 for ever
}

// Call is a request as a hook sees it. Status is set only after.
type Call struct {
	Request
	Body  []byte // of an API request
	After bool
}

func newCall(kind string, t *forge.Token, r *http.Request, body []byte) *Call {
	return &Call{Body: body, Request: Request{User: t.Name, Method: r.Method, Path: r.URL.Path, Kind: kind}}
}

// Hook is called before and after each API request, git fetch and git push, with no lock held, so it may block or use
// the sandbox. It returns a fault or nil. After a fault that replaces a request, it is not called again for that one.
type Hook func(Call) *Fault

// SetHook installs a hook, or with nil removes it.
func (s *Server) SetHook(h Hook) {
	s.world.Peek(func() {
		s.keepAnswers()
		s.hook = h
	})
}

// keepAnswers starts remembering the last answer to each read, for Stale to serve. A hook or any fault turns it on.
func (s *Server) keepAnswers() {
	if s.answers == nil {
		s.answers = map[string]answer{}
	}
}

// AddFault arms a fault.
func (s *Server) AddFault(f Fault) error {
	return under(s.world.Peek, func() error { return s.addFault(f) })
}

func (s *Server) addFault(f Fault) error {
	switch {
	case !slices.Contains(effects, f.Effect):
		return forge.Refuse(400, "the effect %q is not one of %q", f.Effect, effects)
	case f.After && !f.replaces():
		return forge.Refuse(400, "the effect %q cannot strike after a request", f.Effect)
	case f.Status != 0 && (f.Status < 400 || f.Status > 599):
		return forge.Refuse(400, "the status %d is not an error", f.Status)
	}
	f.Times = cmp.Or(f.Times, 1)
	s.keepAnswers()
	s.faults = append(s.faults, &f)
	return nil
}

func (f Fault) replaces() bool { return f.Effect != "" && f.Effect != Stale && f.Effect != Partial }

func (f Fault) lostField() string {
	if f.Effect != Partial {
		return ""
	}
	return cmp.Or(f.Field, graph.AnyField)
}

func (f Fault) matches(c Call) bool {
	is := func(wanted, value string) bool { return wanted == "" || wanted == value }
	possible := f.replaces() || !c.Write && (c.Kind == KindGraphQL || f.Effect == Stale && c.Kind == KindREST)
	return possible && f.Times != 0 && f.After == c.After && (c.Write || !f.Write) &&
		is(f.User, c.User) && is(f.Kind, c.Kind) && is(f.Method, c.Method) &&
		strings.Contains(c.Path, f.Path) && strings.Contains(string(c.Body), f.Body)
}

func (s *Server) faultFor(c Call) (fault Fault) {
	var hook Hook
	s.world.Peek(func() {
		hook = s.hook
		for _, f := range s.faults {
			if fault.Effect != "" || !f.matches(c) {
				continue
			}
			if f.Skip > 0 {
				f.Skip--
			} else {
				fault, f.Times = *f, f.Times-1
			}
		}
	})
	if hook != nil {
		s.serving.RUnlock() // it may block for ever, and must not keep the sandbox from closing
		defer s.serving.RLock()
		return *cmp.Or(hook(c), &fault)
	}
	return fault
}

// faulty is the answer that a fault puts in place of the real one.
func (s *Server) faulty(c Call, f Fault) answer {
	wait, overGit := time.Duration(cmp.Or(f.Seconds, 60))*time.Second, c.Kind == KindFetch || c.Kind == KindPush
	switch {
	case f.Effect == Disconnect:
		return answer{}
	case f.Effect == BadCredentials && overGit:
		return gitRefusal(401, badGitCredentials)
	case f.Effect == BadCredentials:
		return failure(errBadCredentials)
	case f.Effect == ServerError:
		status := cmp.Or(f.Status, http.StatusBadGateway)
		return failure(forge.Refuse(status, "%s", http.StatusText(status)))
	case overGit:
		return gitRefusal(429, "This request was rate-limited due to too many requests.")
	case f.Effect == SecondaryLimit:
		return s.secondaryLimit(c, wait)
	}
	a, resource := s.primaryLimit(c), map[string]string{KindREST: "core", KindGraphQL: "graphql"}[c.Kind]
	quota{resource, 1000, 1000, s.world.Now().Add(wait)}.describe(a.header)
	return a
}

func (s *Server) perhapsStale(c Call, f Fault, do func() answer) answer {
	if s.answers == nil || c.Write || f.Effect == Partial {
		return do()
	}
	key := c.User + " " + c.Path + "?" + c.Query + " " + string(c.Body)
	a, known := s.answers[key]
	if !known || f.Effect != Stale {
		a = do()
		s.answers[key] = a
	}
	a.header = a.header.Clone()
	return a
}
