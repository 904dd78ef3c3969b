package actors

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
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

// act is a call after which the clock moves on by a Moment.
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

// AppID is the id of the sandbox's App.
const AppID = "1"

// One key serves every stage, since making one is slow.
var appKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

// AppKey registers a key for the App, and returns it as GitHub's download has it.
func (s *Stage) AppKey() (string, error) {
	key, err := appKey()
	if err != nil {
		return "", err
	}
	public := pem.EncodeToMemory(&pem.Block{Type: "RSA PUBLIC KEY", Bytes: x509.MarshalPKCS1PublicKey(&key.PublicKey)})
	private := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	return string(private), s.Call(Owner, http.MethodPost, "/_sandbox/app", Object{"public_key": string(public)}, nil)
}
