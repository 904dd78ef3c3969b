package actors

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Object is a request's JSON body.
type Object map[string]any

// Refusal is an answer of the sandbox that is not a success.
type Refusal struct {
	Request string
	Status  int
	Body    string
}

func (r *Refusal) Error() string { return fmt.Sprintf("%s: %d %s", r.Request, r.Status, r.Body) }

// Call makes a request with a user's token, and decodes the answer unless into is nil. The path is relative to the
// repository unless it starts with a slash.
func (s *Stage) Call(user, method, path string, body, into any) error {
	var sent bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&sent).Encode(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequest(method, s.locate(path), &sent)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+user)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode >= http.StatusMultipleChoices:
		return &Refusal{method + " " + path + " by " + user, response.StatusCode, string(answer)}
	case into == nil || len(answer) == 0:
		return nil
	}
	return json.Unmarshal(answer, into)
}

func (s *Stage) locate(path string) string {
	switch urls := s.URLs(); {
	case path == "/graphql":
		return urls.GraphQL
	case strings.HasPrefix(path, "/_sandbox/"):
		return urls.Server + path
	case strings.HasPrefix(path, "/"):
		return urls.API + path
	default:
		return strings.TrimSuffix(urls.API+"/repos/"+urls.Repository+"/"+path, "/")
	}
}

// act is a call that takes a moment.
func (s *Stage) act(user, method, path string, body, into any) error {
	defer s.Advance(Moment)
	return s.Call(user, method, path, body, into)
}

// list reads every page of a list.
func list[T any](s *Stage, path string) (all []T, err error) {
	const size = 100
	for page := 1; err == nil && len(all) == (page-1)*size; page++ {
		var items []T
		err = s.Call(Owner, http.MethodGet, fmt.Sprintf("%s?per_page=%d&page=%d", path, size, page), nil, &items)
		all = append(all, items...)
	}
	return all, err
}
