package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

// description is GitHub's OpenAPI description.
type description struct {
	root      any
	compiler  *jsonschema.Compiler
	templates map[string]*regexp.Regexp
}

var (
	slashed     = regexp.MustCompile(`/\{(ref|path|branch|name|basehead|tree_sha)\}`)
	placeholder = regexp.MustCompile(`\{[\w-]+\}`)
	escape      = strings.NewReplacer("~", "~0", "/", "~1")
	unescape    = strings.NewReplacer("~1", "/", "~0", "~")
)

func loadDescription(t *testing.T) *description {
	text := must(os.ReadFile(variable(t, "SUBMIT_QUEUE_OPENAPI")))(t)
	d := &description{toJSONSchema(must(jsonschema.UnmarshalJSON(bytes.NewReader(text)))(t)), jsonschema.NewCompiler(), map[string]*regexp.Regexp{}}
	d.compiler.DefaultDraft(jsonschema.Draft4)
	if err := d.compiler.AddResource("urn:github", d.root); err != nil {
		t.Fatal(err)
	}
	_, created := d.follow("/components/parameters/created/schema")
	delete(created, "format") // described as a date-time, and documented as a range
	// Described as needing contexts, though go-github documents that only one of contexts and checks may be given.
	_, checks := d.follow("/paths/" + escape.Replace("/repos/{owner}/{repo}/branches/{branch}/protection") + "/put/requestBody" + jsonSchema +
		"/properties/required_status_checks/anyOf/1")
	checks["required"] = []any{"strict"}
	_, paths := d.follow("/paths")
	for template := range paths {
		pattern := slashed.ReplaceAllString(strings.Replace(template, "/contents/{path}", "/contents(/.*)?", 1), "/.*")
		d.templates[template] = regexp.MustCompile("^" + placeholder.ReplaceAllString(pattern, "[^/]+") + "$")
	}
	return d
}

// toJSONSchema rewrites OpenAPI's nullable. It also reads oneOf as anyOf, since many of GitHub's alternatives overlap.
func toJSONSchema(value any) any {
	switch v := value.(type) {
	case []any:
		for i := range v {
			v[i] = toJSONSchema(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = toJSONSchema(v[key])
		}
		if choices, ok := v["oneOf"]; ok && v["anyOf"] == nil {
			v["anyOf"] = choices
			delete(v, "oneOf")
		}
		if required, ok := v["required"].([]any); ok && len(required) == 0 {
			delete(v, "required")
		}
		// GitHub's own bot addresses, which have brackets, and its file links, which may have spaces, break these formats.
		if v["format"] == "email" || v["format"] == "uri" {
			delete(v, "format")
		}
		if v["nullable"] == true {
			return map[string]any{"anyOf": []any{map[string]any{"type": "null"}, v}}
		}
	}
	return value
}

// follow returns the object at a JSON pointer, and where it really is if that is a reference.
func (d *description) follow(pointer string) (string, map[string]any) {
	value := d.root
	for _, step := range strings.Split(pointer, "/")[1:] {
		switch v := value.(type) {
		case map[string]any:
			value = v[unescape.Replace(step)]
		case []any:
			if i, _ := strconv.Atoi(step); i < len(v) {
				value = v[i]
			}
		}
	}
	object, _ := value.(map[string]any)
	if ref, ok := object["$ref"].(string); ok {
		return d.follow(ref[1:])
	}
	return pointer, object
}

// operation finds the template that matches a request with the most literal text.
func (d *description) operation(method, path string) (pointer string) {
	best := -1
	for template, pattern := range d.templates {
		if !pattern.MatchString(path) {
			continue
		}
		at, operation := d.follow("/paths/" + escape.Replace(template) + "/" + strings.ToLower(method))
		if literal := len(placeholder.ReplaceAllString(template, "")); operation != nil && literal > best {
			pointer, best = at, literal
		}
	}
	return pointer
}

func (d *description) validate(pointer string, text []byte) error {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return err
	}
	schema, err := d.compiler.Compile("urn:github#" + (&url.URL{Fragment: pointer}).EscapedFragment())
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

const jsonSchema = "/content/application~1json/schema"

func (d *description) check(e sandbox.Exchange) error {
	operation := d.operation(e.Method, e.Path)
	if operation == "" {
		return errors.New("GitHub has no such operation")
	}
	if e.Status == 400 || e.Status == 422 { // a request that is meant to be refused need not be valid
		return d.checkResponse(operation, e)
	}
	return errors.Join(d.checkQuery(operation, e.Query), d.checkBody(operation, e.Request), d.checkResponse(operation, e))
}

func (d *description) checkQuery(operation, raw string) error {
	query, err := url.ParseQuery(raw)
	_, object := d.follow(operation)
	parameters, _ := object["parameters"].([]any)
	for i := range parameters {
		at, parameter := d.follow(fmt.Sprintf("%s/parameters/%d", operation, i))
		name := fmt.Sprint(parameter["name"])
		if parameter["in"] != "query" || !query.Has(name) {
			continue
		}
		if d.validate(at+"/schema", []byte(query.Get(name))) != nil { // not a number or a boolean
			err = errors.Join(err, d.validate(at+"/schema", []byte(strconv.Quote(query.Get(name)))))
		}
		query.Del(name)
	}
	if len(query) > 0 {
		return fmt.Errorf("unknown parameters %s", query.Encode())
	}
	return err
}

func (d *description) checkBody(operation string, body []byte) error {
	if strings.HasSuffix(operation, "{issue_number}~1labels/post") && bytes.HasPrefix(body, []byte("[")) {
		body = fmt.Appendf(nil, `{"labels": %s}`, body) // the operation's text allows the bare list, though its schema does not
	}
	switch at, spec := d.follow(operation + "/requestBody"); {
	case len(body) > 0 && spec == nil:
		return errors.New("the operation takes no body")
	case len(body) > 0:
		return d.validate(at+jsonSchema, body)
	case spec["required"] == true:
		return errors.New("the operation needs a body")
	}
	return nil
}

func (d *description) checkResponse(operation string, e sandbox.Exchange) error {
	at, response := d.follow(fmt.Sprintf("%s/responses/%d", operation, e.Status))
	_, schema := d.follow(at + jsonSchema)
	switch {
	case response == nil && e.Status < 400 && e.Status != 304:
		return errors.New("the operation never has this status")
	case len(e.Response) == 0:
		return nil
	case schema != nil:
		return d.validate(at+jsonSchema, e.Response)
	case e.Status >= 400: // the description lists only some of each operation's errors
		return d.validate("/components/schemas/basic-error", e.Response)
	}
	return errors.New("the response should have no body")
}

func TestRecordedRESTMatchesGitHubsDescription(t *testing.T) {
	d := loadDescription(t)
	for _, e := range recorded(t, false) {
		if err := d.check(e); err != nil {
			t.Errorf("%s %s?%s %s: %d: %v", e.Method, e.Path, e.Query, e.Request, e.Status, err)
		}
	}
	const labels = "/repos/o/r/issues/1/labels"
	for _, e := range []sandbox.Exchange{
		{Method: "GET", Path: "/repos/o/r/nonsense", Status: 404},
		{Method: "GET", Path: labels, Query: "colour=red", Status: 200},
		{Method: "GET", Path: labels, Query: "page=two", Status: 200},
		{Method: "GET", Path: labels, Status: 201},
		{Method: "GET", Path: labels, Status: 200, Response: []byte(`[{"name": "bare"}]`)},
		{Method: "POST", Path: "/repos/o/r/statuses/1", Status: 201, Request: []byte(`{"state": "fine"}`)},
	} {
		if d.check(e) == nil {
			t.Errorf("the check lets a wrong exchange pass: %+v", e)
		}
	}
}
