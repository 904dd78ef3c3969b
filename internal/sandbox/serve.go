package sandbox

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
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

// exchange takes a call past the hook and the faults on its way to do, and again on its way back, and logs it. Do gets the
// fault, if there is one that only it can bring about.
func (s *Server) exchange(call *Call, do func(Fault) answer) answer {
	call.Time = s.Now()
	var a answer
	fault := s.faultFor(*call)
	if fault.replaces() {
		a = s.faulty(*call, fault)
	} else {
		a = do(fault)
		call.After, call.Status = true, a.status
		if fault = s.faultFor(*call); fault.replaces() {
			a = s.faulty(*call, fault)
		}
	}
	if call.Status = a.status; call.Kind != KindFetch {
		s.world.Peek(func() { s.requests = append(s.requests, call.Request) })
	}
	return a
}
