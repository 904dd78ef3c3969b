package forge

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

const workflowFolder = ".github/workflows"

// Workflow is one version of a workflow file.
type Workflow struct {
	ID          int64
	Path, Name  string
	broken      bool
	on          map[string]trigger
	jobs        []job
	concurrency concurrency
}

type job struct {
	name  string
	needs bool
}

type trigger struct {
	Branches, Tags, Paths words
	BranchesIgnore        words `yaml:"branches-ignore"`
	PathsIgnore           words `yaml:"paths-ignore"`
	Inputs                map[string]struct {
		Required bool
		Default  any
	}
}

// words is a list that may be written as one scalar.
type words []string

func (w *words) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		*w = words{n.Value}
		return nil
	}
	return n.Decode((*[]string)(w))
}

type concurrency struct {
	Group  string `yaml:"group"`
	Cancel string `yaml:"cancel-in-progress"`
}

func (c *concurrency) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		c.Group = n.Value
		return nil
	}
	type plain concurrency
	return n.Decode((*plain)(c))
}

// Workflows lists the workflow files of a commit.
func (w *World) Workflows(sha string) []*Workflow {
	var all []*Workflow
	for _, e := range w.Git.Tree(w.Git.Lookup(sha, workflowFolder).SHA) {
		if e.Kind() != "blob" || !strings.HasSuffix(e.Name, ".yml") && !strings.HasSuffix(e.Name, ".yaml") {
			continue
		}
		path := workflowFolder + "/" + e.Name
		if w.pathIDs[path] == 0 {
			w.pathIDs[path] = w.NextID()
		}
		if w.parsed[path+e.SHA] == nil {
			_, text := w.Git.Object(e.SHA)
			flow := &Workflow{ID: w.pathIDs[path], Path: path, on: map[string]trigger{}}
			flow.broken = flow.parse(text) != nil || len(flow.on) == 0
			flow.Name = cmp.Or(flow.Name, path)
			w.parsed[path+e.SHA] = flow
		}
		all = append(all, w.parsed[path+e.SHA])
	}
	return all
}

func (f *Workflow) parse(text []byte) error {
	var file struct {
		Name        string
		On, Jobs    yaml.Node
		Concurrency concurrency
	}
	if err := yaml.Unmarshal(text, &file); err != nil {
		return err
	}
	f.Name, f.concurrency = file.Name, file.Concurrency
	for pair := range pairs(&file.On) {
		var t trigger
		if pair[1].Kind == yaml.MappingNode {
			if err := pair[1].Decode(&t); err != nil {
				return err
			}
		}
		f.on[pair[0].Value] = t
	}
	if file.On.Kind != yaml.MappingNode {
		var events words
		if err := file.On.Decode(&events); err != nil {
			return err
		}
		for _, event := range events {
			f.on[event] = trigger{}
		}
	}
	for pair := range pairs(&file.Jobs) {
		var j struct {
			Name        string
			Needs       words
			Concurrency concurrency
		}
		if err := pair[1].Decode(&j); err != nil {
			return err
		}
		f.jobs = append(f.jobs, job{cmp.Or(j.Name, pair[0].Value), len(j.Needs) > 0})
		f.concurrency = cmp.Or(f.concurrency, j.Concurrency) // a job's group is taken to hold up its whole run
	}
	return nil
}

func pairs(n *yaml.Node) func(func([]*yaml.Node) bool) {
	if n.Kind != yaml.MappingNode {
		n = &yaml.Node{}
	}
	return slices.Chunk(n.Content, 2)
}

// filteredFiles is how many changed files a path filter looks at.
const filteredFiles = 300

// fires applies a trigger's branch and path filters.
func (t trigger) fires(branch string, changed func() (changes []gitstore.Change, compared bool)) bool {
	if len(t.Branches) > 0 && !filterMatches(t.Branches, branch) || filterMatches(t.BranchesIgnore, branch) {
		return false
	}
	if len(t.Tags) > 0 && len(t.Branches)+len(t.BranchesIgnore) == 0 {
		return false
	}
	if len(t.Paths)+len(t.PathsIgnore) == 0 {
		return true
	}
	changes, compared := changed()
	return !compared || slices.ContainsFunc(First(changes, filteredFiles), func(c gitstore.Change) bool {
		return (len(t.Paths) == 0 || filterMatches(t.Paths, c.Path)) && !filterMatches(t.PathsIgnore, c.Path)
	})
}

var filterSyntax = strings.NewReplacer(
	`\*\*/`, `(.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `?`, `\+`, `+`, `\[`, `[`, `\]`, `]`)

// filterMatches follows Actions' filter patterns.
func filterMatches(patterns []string, name string) bool {
	return lastMatch(patterns, name, func(pattern, name string) bool {
		ok, _ := regexp.MatchString("^"+filterSyntax.Replace(regexp.QuoteMeta(pattern))+"$", name)
		return ok
	})
}

// lastMatch lets the last pattern that matches decide. One that starts with "!" excludes.
func lastMatch(patterns []string, name string, match func(pattern, name string) bool) (included bool) {
	for _, pattern := range patterns {
		if pattern, negated := strings.CutPrefix(pattern, "!"); match(pattern, name) {
			included = !negated
		}
	}
	return included
}

var expression = regexp.MustCompile(`\$\{\{.*?\}\}`)

// expand evaluates the expressions that concurrency settings commonly use: names, quoted text, ==, !=, && and ||.
func expand(text string, values map[string]string) string {
	value := func(term string) string {
		if term = strings.TrimSpace(term); strings.HasPrefix(term, "'") || term == "true" {
			return strings.Trim(term, "'")
		}
		return values[term]
	}
	compare := func(term string) string {
		for operator, wanted := range map[string]bool{"==": true, "!=": false} {
			if a, b, ok := strings.Cut(term, operator); ok {
				return map[bool]string{true: "true"}[strings.EqualFold(value(a), value(b)) == wanted]
			}
		}
		return value(term)
	}
	return expression.ReplaceAllStringFunc(text, func(match string) string {
		for choice := range strings.SplitSeq(match[3:len(match)-2], "||") {
			if terms := Map(strings.Split(choice, "&&"), compare); !slices.Contains(terms, "") {
				return terms[len(terms)-1]
			}
		}
		return ""
	})
}
