package sandbox

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
	"github.com/submitqueue/submit-queue/internal/sandbox/graph"
	"github.com/submitqueue/submit-queue/internal/sandbox/rest"
)

// answer is a response that is ready to send, and holds nothing that the world can still change.
type answer struct {
	status int
	header http.Header
	body   []byte
}

func render(r rest.Reply) answer {
	a := answer{status: r.Status, header: r.Header}
	if a.header == nil {
		a.header = http.Header{}
	}
	switch body := r.Body.(type) {
	case nil:
	case []byte:
		a.body = body
		a.header.Set("Content-Type", cmp.Or(a.header.Get("Content-Type"), "text/plain; charset=utf-8"))
	default:
		var err error
		if a.body, err = json.Marshal(body); err != nil {
			return failure(err)
		}
		a.header.Set("Content-Type", "application/json; charset=utf-8")
	}
	return a
}

func success(body any) answer { return render(rest.Reply{Status: http.StatusOK, Body: body}) }

func failure(err error) answer { return render(rest.Failure(err)) }

var gitPath = regexp.MustCompile(`^/([^/]+)/([^/]+?)(?:\.git)?/(info/refs|git-upload-pack|git-receive-pack)$`)

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.serving.RLock()
	defer s.serving.RUnlock()
	if s.closed {
		panic(http.ErrAbortHandler)
	}
	if strings.HasPrefix(r.URL.Path, "/_sandbox/") {
		s.controls.ServeHTTP(w, r)
		return
	}
	body, err := readBody(r)
	path, underAPI := strings.CutPrefix(s.urls.Server+r.URL.EscapedPath(), s.urls.API)
	switch git := gitPath.FindStringSubmatch(r.URL.Path); {
	case err != nil:
		s.send(w, failure(forge.Refuse(400, "Problems reading the request: %v", err)))
	case git != nil:
		s.send(w, s.serveGit(r, git[1], git[2], git[3], body))
	case s.urls.Server+r.URL.Path == s.urls.GraphQL && r.Method == http.MethodPost:
		s.send(w, s.serveGraphQL(r, body))
	case underAPI:
		s.send(w, s.serveREST(r, path, body))
	default:
		s.send(w, failure(forge.ErrNotFound))
	}
}

func readBody(r *http.Request) ([]byte, error) {
	if r.Header.Get("Content-Encoding") != "gzip" {
		return io.ReadAll(r.Body)
	}
	unzipped, err := gzip.NewReader(r.Body)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(unzipped)
}

func (s *Server) send(w http.ResponseWriter, a answer) {
	if a.status == 0 {
		panic(http.ErrAbortHandler) // net/http's way to drop a connection
	}
	maps.Copy(w.Header(), a.header)
	w.Header().Set("Date", s.Now().Format(http.TimeFormat))
	w.WriteHeader(a.status)
	_, _ = w.Write(a.body) // the client may have gone
}

// exchange makes a call and logs it. The hook and the faults can strike before and after do, which is given any fault
// that changes an answer without replacing it.
func (s *Server) exchange(call *Call, do func(Fault) answer) answer {
	call.Time = s.Now()
	var a answer
	fault := s.faultFor(*call)
	if !fault.replaces() {
		if !s.closed {
			a = do(fault)
		}
		call.After, call.Status = true, a.status
		fault = s.faultFor(*call)
	}
	if fault.replaces() {
		s.world.Peek(func() { a = s.faulty(*call, fault) })
	}
	if call.Status = a.status; call.Kind != KindFetch {
		s.world.Peek(func() { s.requests = append(s.requests, call.Request) })
	}
	return a
}

// exchangeAPI adds the state of the rate limit to those answers that were made without a look at it.
func (s *Server) exchangeAPI(call *Call, t *forge.Token, do func(Fault) answer) answer {
	a := s.exchange(call, do)
	if a.status != 0 && a.header.Get("X-RateLimit-Resource") == "" {
		s.world.Peek(func() { s.meter(t).quota(call.Kind).describe(a.header) })
	}
	return a
}

func (s *Server) serveREST(r *http.Request, escapedPath string, body []byte) answer {
	path, _ := url.PathUnescape(escapedPath)
	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath = path, escapedPath
	token, denied := s.authenticate(r, rest.AsApp(path))
	call := newCall(KindREST, token, r, body)
	call.Query, call.Write = r.URL.RawQuery, r.Method != http.MethodGet
	return s.exchangeAPI(call, token, func(fault Fault) (a answer) {
		if denied != nil {
			return failure(denied)
		}
		s.world.Do(func() {
			m := s.meter(token)
			if path == "/rate_limit" {
				a = success(m.overview())
				return
			}
			a = s.metered(*call, fault, m, func() answer { return render(rest.Serve(s.world, token, r, body)) })
			if !call.Write && a.status == http.StatusOK {
				tag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(append([]byte(secretOf(r)), a.body...)))
				if a.header.Set("ETag", tag); r.Header.Get("If-None-Match") == tag {
					a.status, a.body, m.core.used = http.StatusNotModified, nil, m.core.used-1
				}
			}
			m.core.describe(a.header)
		})
		s.recorder.rest(*call, escapedPath, a)
		return a
	})
}

func (s *Server) serveGraphQL(r *http.Request, body []byte) answer {
	token, denied := s.authenticate(r, false)
	if denied == nil && token.Login == "" {
		denied = forge.Refuse(401, "This endpoint requires you to be authenticated.")
	}
	var request graph.Request
	decoder := json.NewDecoder(bytes.NewReader(body))
	if decoder.UseNumber(); decoder.Decode(&request) != nil && denied == nil {
		denied = forge.Refuse(400, "Problems parsing JSON")
	}
	op, problems := graph.Prepare(request, under(s.world.Peek, func() bool { return !s.world.Quirks.NoStacks }))
	call := newCall(KindGraphQL, token, r, body)
	call.Path = "/graphql" // on Enterprise Server too
	if op != nil {
		call.Write, call.Points, call.Operation = op.Mutation, op.Cost, op.Name()
		s.recorder.graphQL(request)
	}
	return s.exchangeAPI(call, token, func(fault Fault) (a answer) {
		switch {
		case denied != nil:
			return failure(denied)
		case op == nil:
			return success(graph.Answer{Errors: problems})
		}
		s.world.Do(func() {
			m := s.meter(token)
			a = s.metered(*call, fault, m, func() answer {
				budget := graph.Budget{Limit: m.points.limit, Used: m.points.used, Reset: m.points.reset}
				result, weight := op.Execute(s.world, token, budget, fault.lostField())
				if !op.Mutation && s.tooHeavy(weight) {
					return s.cut(call, m)
				}
				return success(result)
			})
			m.points.describe(a.header)
		})
		return a
	})
}
