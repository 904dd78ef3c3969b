package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/submitqueue/submit-queue/internal/sandbox/graph"
)

// RecordVariable names the environment variable that holds the folder where sandboxes record their traffic.
const RecordVariable = "SUBMIT_QUEUE_SANDBOX_RECORD"

// Exchange is a line of the record: a GraphQL request, or a REST request with its response.
type Exchange struct {
	GraphQL  *graph.Request  `json:"graphql,omitempty"`
	Method   string          `json:"method,omitempty"`
	Path     string          `json:"path,omitempty"`
	Query    string          `json:"query,omitempty"`
	Request  json.RawMessage `json:"request,omitempty"`
	Status   int             `json:"status,omitempty"`
	Response json.RawMessage `json:"response,omitempty"`
}

// recorder keeps one exchange of each shape in a folder, if it has one, to be checked against GitHub's specifications.
type recorder struct{ dir string }

// recorded is shared by the sandboxes of a process, as is their file.
var recorded sync.Map

var numbers = regexp.MustCompile(`[0-9a-f]{40}|\d+`)

func (r recorder) graphQL(request graph.Request) {
	if r.dir != "" {
		r.keep(numbers.ReplaceAllString(request.Query, "0"), Exchange{GraphQL: &request})
	}
}

func (r recorder) rest(c Call, path string, a answer) {
	if r.dir == "" {
		return
	}
	e := Exchange{Method: c.Method, Path: path, Query: c.Query, Status: a.status}
	if json.Valid(c.Body) {
		e.Request = c.Body
	}
	if strings.HasPrefix(a.header.Get("Content-Type"), "application/json") {
		e.Response = a.body
	}
	var request, response any
	_, _ = json.Unmarshal(e.Request, &request), json.Unmarshal(e.Response, &response) // either may be absent
	query, _ := url.ParseQuery(c.Query)
	route := numbers.ReplaceAllString(path+query.Encode(), "0")
	r.keep(fmt.Sprint(c.Method, route, a.status, shape("", request), shape("", response)), e)
}

// shape is a JSON value without its data, except for the words that schemas tend to enumerate.
func shape(key string, value any) string {
	var parts []string
	switch v := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, name+":"+shape(name, v[name]))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case []any:
		for _, item := range v {
			parts = append(parts, shape(key, item))
		}
		slices.Sort(parts)
		return "[" + strings.Join(slices.Compact(parts), ",") + "]"
	case string:
		if slices.Contains(strings.Fields("state status conclusion event type merge_method activity_type"), key) {
			return v
		}
	}
	return fmt.Sprintf("%T", value)
}

func (r recorder) keep(shape string, e Exchange) {
	if _, repeat := recorded.LoadOrStore(r.dir+shape, true); !repeat {
		if err := r.append(e); err != nil {
			log.Printf("sandbox: cannot record to %s: %v", r.dir, err)
		}
	}
}

func (r recorder) append(e Exchange) error {
	line, err := json.Marshal(e)
	if err = errors.Join(err, os.MkdirAll(r.dir, 0o777)); err != nil {
		return err
	}
	name := filepath.Join(r.dir, fmt.Sprintf("%d.jsonl", os.Getpid()))
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}
