package owners

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/yamlfile"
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
	named     map[queue.Login]int // the line of each name that is no alias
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

// Wider than GitHub's logins, for the names of teams.
var loginShape = regexp.MustCompile(`^\w[\w./-]*(\[bot\])?$`)

func parseFile(name string, content []byte, known aliases) *file {
	r := newReader(name, known)
	root, _ := r.Documents(content, explain) // like Prow, read only the first
	top := r.fields(root)
	f := &file{noParents: r.noParents(top), named: r.named}
	plain := r.rule(top)
	f.rules = append(f.rules, plain)
	// As in Prow, filters count only in a file without plain lists.
	if len(plain.approvers)+len(plain.reviewers)+len(plain.labels) == 0 {
		for i, filter := range r.pairs(top["filters"].Value) {
			if i >= MaxFilters {
				r.Refuse(filter.Key, "more than %d filters", MaxFilters)
				break
			}
			f.rules = append(f.rules, r.filter(filter))
		}
	}
	if err := r.err(); err != nil {
		return &file{broken: err}
	}
	return f
}

func (r *reader) noParents(top map[string]yamlfile.Pair) bool {
	const key = "no_parent_owners"
	if stray, ok := top[key]; ok {
		r.Refuse(stray.Key, "%s belongs under options", key)
	}
	// Other options are tolerated, but a slip in this one would let the parents' owners in.
	for _, option := range r.pairs(top["options"].Value) {
		if name := fieldName(option.Key); name != key && strings.Contains(name, "parent") {
			r.Refuse(option.Key, "unknown option %.60q: did you mean %s?", option.Key.Value, key)
		}
	}
	return r.boolean(r.fields(top["options"].Value)[key].Value)
}

func (r *reader) filter(p yamlfile.Pair) *rule {
	result := r.rule(r.fields(p.Value))
	var err error
	if pattern := p.Key.Value; len(pattern) > MaxFilterLength {
		r.Refuse(p.Key, "the filter is longer than %d bytes", MaxFilterLength)
	} else if pattern != ".*" {
		if result.filter, err = regexp.Compile(pattern); err != nil {
			r.Refuse(p.Key, "the filter is not a regular expression: %v", err)
		}
	}
	return result
}

func (r *reader) rule(fields map[string]yamlfile.Pair) *rule {
	result := &rule{approvers: r.people(fields["approvers"].Value), reviewers: r.people(fields["reviewers"].Value)}
	result.folder, _ = path.Split(r.path)
	for _, item := range r.list(fields["labels"].Value) {
		result.labels = append(result.labels, queue.Label(strings.TrimSpace(item.Value)))
	}
	return result
}

func (r *reader) logins(items []*yaml.Node) (logins []queue.Login) {
	for _, item := range items {
		login := nameOf(item)
		if members, isAlias := r.aliases[login]; isAlias {
			if r.Spend(item, len(members)) {
				logins = append(logins, members...)
			}
			continue
		}
		r.named[login] = cmp.Or(r.named[login], item.Line)
		if loginShape.MatchString(string(login)) { // Prow takes any text, which then matches nobody
			logins = append(logins, login)
		}
	}
	return set(logins)
}

// people reads a list of logins. A lone name may stand for a list, but then it must look like one login.
func (r *reader) people(node *yaml.Node) []queue.Login {
	items := r.list(node)
	if len(items) == 1 && items[0] == yamlfile.Target(node) && !loginShape.MatchString(string(nameOf(items[0]))) {
		r.Refuse(items[0], "%.60q is not a login: give one to each list item", items[0].Value)
	}
	return r.logins(items)
}

// nameOf takes the text as written, so 007 and 1e3 stay logins.
func nameOf(node *yaml.Node) queue.Login {
	return queue.Login(strings.ToLower(strings.TrimPrefix(strings.TrimSpace(node.Value), "@")))
}

func parseAliases(content []byte) (aliases, *Error) {
	r := newReader(AliasesPath, nil)
	root, second := r.Documents(content, explain)
	if second != nil {
		r.Refuse(second.Content[0], "a second YAML document: remove the --- above it")
	}
	top := r.fields(root)
	if _, ok := top["aliases"]; !ok && len(top) > 0 {
		r.Refuse(root, "the key aliases is missing")
	}
	known := aliases{}
	for _, alias := range r.pairs(top["aliases"].Value) {
		name := nameOf(alias.Key)
		if _, twice := known[name]; twice {
			r.Refuse(alias.Key, "the alias %.60q is given twice", name)
		}
		known[name] = r.members(alias.Value)
	}
	return known, r.err()
}

// members reads an alias's logins, which Prow also takes as the keys of a mapping, such as {} or {ann, bob}.
func (r *reader) members(node *yaml.Node) []queue.Login {
	if yamlfile.Target(node).Kind != yaml.MappingNode {
		return r.people(node)
	}
	return r.logins(queue.Map(r.pairs(node), func(p yamlfile.Pair) *yaml.Node { return p.Key }))
}
