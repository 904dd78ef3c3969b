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

// Act is a call after which the clock moves on by a Moment.
func (s *Stage) Act(user, method, path string, body, into any) error {
	defer s.Advance(Moment)
	return s.Call(user, method, path, body, into)
}
