// Package sandbox is a local stand-in for GitHub's REST API, GraphQL API and git hosting, over a real bare repository.
// This package owns the loopback server around them: credentials, rate limits, faults, records and test controls.
package sandbox

import (
	"cmp"
	"crypto/rsa"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// Options configure a sandbox. Only GitDir is required.
type Options struct {
	GitDir     string    // a bare repository, whose HEAD is the default branch
	Listen     string    // a loopback address; by default 127.0.0.1:0
	Repository string    // by default owner/repo
	Enterprise bool      // serve the APIs at /api/v3 and /api/graphql
	Start      time.Time // if set, the clock starts here and moves only when it is advanced
	Quirks     Quirks
}

// Quirks choose an answer where GitHub's behaviour is unverified.
type Quirks = forge.Quirks

// Event is one entry of the record of what happened.
type Event = forge.Event

// Foreign is a pull request or an issue in another repository.
type Foreign = forge.Foreign

// Restacked is the Name of a "ref" event by which GitHub rebased a stack, in the name of whoever merged below.
const Restacked = forge.Restacked

// URLs say where a sandbox is.
type URLs struct {
	API        string `json:"api_url"`
	GraphQL    string `json:"graphql_url"`
	Server     string `json:"server_url"`
	Repository string `json:"repository"`
}

// Request is an entry of the request log.
type Request struct {
	User      string    `json:"user"`
	Method    string    `json:"method"`
	Path      string    `json:"path"`
	Write     bool      `json:"write"`
	Kind      string    `json:"kind"` // one of the Kind constants
	Query     string    `json:"query,omitempty"`
	Operation string    `json:"operation,omitempty"` // the name of a GraphQL query
	Status    int       `json:"status"`
	Points    int       `json:"points,omitempty"` // of a GraphQL request
	Time      time.Time `json:"time"`
}

// The kinds of request.
const (
	KindREST    = "rest"
	KindGraphQL = "graphql"
	KindFetch   = "fetch"
	KindPush    = "push"
)

// Server is a running sandbox. Its methods may be called concurrently.
type Server struct {
	urls     URLs
	world    *forge.World
	http     *http.Server
	controls *http.ServeMux
	recorder recorder

	serving sync.RWMutex // read-locked by each request, except in a hook; it guards closed
	closed  bool

	// The world's lock guards the rest.
	requests []Request
	meters   map[string]*meter
	faults   []*Fault
	hook     Hook
	answers  map[string]answer // the last to each read, once stale reads are in use
	appKey   *rsa.PublicKey
}

// New starts a sandbox.
func New(o Options) (*Server, error) {
	address, repository := cmp.Or(o.Listen, "127.0.0.1:0"), cmp.Or(o.Repository, "owner/repo")
	host, _, err := net.SplitHostPort(address)
	if err != nil || host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return nil, fmt.Errorf("the sandbox trusts every caller, so it listens only on a loopback address such as "+
			"127.0.0.1:0, not on %q", address)
	}
	owner, name, _ := strings.Cut(repository, "/")
	if owner == "" || name == "" || strings.Contains(name, "/") {
		return nil, fmt.Errorf("the repository must be owner/name, not %q", repository)
	}
	store, err := gitstore.Open(o.GitDir)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	root := "http://" + listener.Addr().String()
	s := &Server{
		urls: URLs{root, root + "/graphql", root, repository}, world: forge.New(store, owner, name, o.Start),
		recorder: recorder{os.Getenv(RecordVariable)}, meters: map[string]*meter{},
	}
	if o.Enterprise {
		s.urls.API, s.urls.GraphQL = root+"/api/v3", root+"/api/graphql"
	}
	s.world.APIURL, s.world.ServerURL, s.world.Quirks = s.urls.API, root, o.Quirks
	s.controls = s.newControls()
	s.http = &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }() // it returns when the server is closed
	return s, nil
}

// URLs says where the sandbox is.
func (s *Server) URLs() URLs { return s.urls }

// Close stops the sandbox. It waits for the requests that are being carried out, and drops those that a hook still
// holds, so that the repository can be removed afterwards.
func (s *Server) Close() error {
	err := s.http.Close()
	s.serving.Lock()
	defer s.serving.Unlock()
	s.closed = true
	s.world.Peek(s.world.Git.Close)
	return err
}

// under gets a value under the world's lock, which is taken by its Do or its Peek.
func under[T any](lock func(func()), get func() T) (value T) {
	lock(func() { value = get() })
	return value
}

// Advance moves the clock, after noticing any direct pushes.
func (s *Server) Advance(d time.Duration) { s.world.Do(func() { s.world.Advance(d) }) }

// Now is the sandbox's time.
func (s *Server) Now() time.Time { return under(s.world.Peek, s.world.Now) }

// Requests lists the API requests and git pushes so far.
func (s *Server) Requests() []Request {
	return under(s.world.Peek, func() []Request { return slices.Clone(s.requests) })
}

// Events lists what has happened after the event with a sequence number; 0 gives everything.
func (s *Server) Events(after int) []Event {
	return under(s.world.Do, func() []Event { return s.eventsAfter(after) })
}

func (s *Server) eventsAfter(seq int) []Event {
	return append([]Event{}, s.world.Events[min(max(seq, 0), len(s.world.Events)):]...)
}

// SetQuirks replaces all the switches.
func (s *Server) SetQuirks(q Quirks) { s.world.Do(func() { s.world.Quirks = q }) }
