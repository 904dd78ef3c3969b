package owners

import (
	"path"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// The limits of one file. Past any of them it is broken.
const (
	MaxFileSize     = 256 << 10 // bytes
	MaxEntries      = 20_000    // keys and list items, once YAML anchors and OWNERS_ALIASES are expanded
	MaxFilters      = 200
	MaxFilterLength = 1000 // bytes
)

// file is one OWNERS file. A broken one has no rules.
type file struct {
	rules     []*rule
	noParents bool
	broken    *Error
}

// rule is one filter's lists, or those of a file without filters.
type rule struct {
	folder               string
	filter               *regexp.Regexp // nil matches every path
	approvers, reviewers []queue.Login  // sorted keys, with aliases expanded
	labels               []queue.Label
}

type aliases map[queue.Login][]queue.Login

// Wider than GitHub's logins, for the names of aliases and teams.
var loginShape = regexp.MustCompile(`^\w[\w./-]*(\[bot\])?$`)

func parseFile(name string, content []byte, known aliases) *file {
	r := &reader{path: name, aliases: known}
	top := r.fields(r.document(content))
	f := &file{noParents: r.noParents(top)}
	plain := r.rule(top)
	f.rules = append(f.rules, plain)
	for i, filter := range r.pairs(top["filters"].value) {
		switch {
		case len(plain.approvers)+len(plain.reviewers)+len(plain.labels) > 0:
			// Prow would silently ignore the filters.
			r.fail(top["filters"].key, `filters cannot stand beside approvers, reviewers or labels: move those under the filter ".*"`)
		case i >= MaxFilters:
			r.fail(filter.key, "more than %d filters", MaxFilters)
		default:
			f.rules = append(f.rules, r.filter(filter))
		}
	}
	if r.err != nil {
		return &file{broken: r.err}
	}
	return f
}

func (r *reader) noParents(top map[string]pair) bool {
	const key = "no_parent_owners"
	if stray, ok := top[key]; ok {
		r.fail(stray.key, "%s belongs under options", key)
	}
	// Other options are tolerated, but a slip in this one would let the parents' owners in.
	for _, option := range r.pairs(top["options"].value) {
		if name := fieldName(option.key); name != key && strings.Contains(name, "parent") {
			r.fail(option.key, "unknown option %.60q: did you mean %s?", option.key.Value, key)
		}
	}
	return r.boolean(r.fields(top["options"].value)[key].value)
}

func (r *reader) filter(p pair) *rule {
	result := r.rule(r.fields(p.value))
	var err error
	if pattern := p.key.Value; len(pattern) > MaxFilterLength {
		r.fail(p.key, "the filter is longer than %d bytes", MaxFilterLength)
	} else if pattern != ".*" {
		if result.filter, err = regexp.Compile(pattern); err != nil {
			r.fail(p.key, "the filter is not a regular expression: %v", err)
		}
	}
	return result
}

func (r *reader) rule(fields map[string]pair) *rule {
	result := &rule{approvers: r.logins(fields["approvers"].value), reviewers: r.logins(fields["reviewers"].value)}
	result.folder, _ = path.Split(r.path)
	for _, item := range r.list(fields["labels"].value) {
		result.labels = append(result.labels, queue.Label(strings.TrimSpace(item.Value)))
	}
	return result
}

func (r *reader) logins(node *yaml.Node) (logins []queue.Login) {
	for _, item := range r.list(node) {
		login := r.login(item)
		if members, ok := r.aliases[login]; !ok {
			logins = append(logins, login)
		} else if r.spend(item, len(members)) {
			logins = append(logins, members...)
		}
	}
	return set(logins)
}

// login takes the text as written, so 007 and 1e3 stay logins.
func (r *reader) login(node *yaml.Node) queue.Login {
	name := strings.ToLower(strings.TrimPrefix(strings.TrimSpace(node.Value), "@"))
	if !loginShape.MatchString(name) {
		r.fail(node, "%.60q is not a login: give one to each list item", node.Value)
	}
	return queue.Login(name)
}

func parseAliases(content []byte) (aliases, *Error) {
	r := &reader{path: aliasesPath}
	root := r.document(content)
	top := r.fields(root)
	if _, ok := top["aliases"]; !ok && len(top) > 0 {
		r.fail(root, "the key aliases is missing")
	}
	known := aliases{}
	for _, alias := range r.pairs(top["aliases"].value) {
		name := r.login(alias.key)
		if _, twice := known[name]; twice {
			r.fail(alias.key, "the alias %.60q is given twice", name)
		}
		known[name] = r.logins(alias.value)
	}
	return known, r.err
}
