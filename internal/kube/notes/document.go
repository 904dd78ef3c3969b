package notes

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Document is the notes of one release. In its JSON an empty list is [], never null.
type Document struct {
	Groups []Group `json:"groups"`
}

// Group is the entries of one kind, by number.
type Group struct {
	Kind    string  `json:"kind"` // "action-required", a kind/* label's second half, or "other"
	Title   string  `json:"title"`
	Entries []Entry `json:"entries"`
}

// Entry is one pull request. Its texts are as their author wrote them.
type Entry struct {
	Number queue.Number `json:"number"`
	URL    string       `json:"url"`
	Title  string       `json:"title"`
	Author queue.Login  `json:"author"`
	Note   string       `json:"note"` // empty if the description has none; the title then stands in
	Kinds  []string     `json:"kinds"`
}

const (
	actionKind = "action-required"
	otherKind  = "other"
)

// Any further kinds follow these by name, and otherKind comes last.
var leadingKinds = []string{actionKind, "deprecation", "api-change", "feature", "regression", "bug"}

// Compile groups pull requests by kind, action-required first, listing each once under its leading kind.
// One whose note is NONE is left out. Where the note is missing, its release note label decides.
func Compile(pulls []queue.PullRequest) Document {
	byKind := map[string][]Entry{}
	seen := map[queue.Number]bool{}
	for _, pull := range pulls {
		note := Extract(pull.Body)
		labelled := func(state State) bool {
			return note.State == state || (note.State == Missing && labels[state].In(pull.Labels))
		}
		if seen[pull.Number] || labelled(None) {
			continue
		}
		seen[pull.Number] = true
		entry := Entry{pull.Number, pull.URL, pull.Title, pull.Author, note.Text, kinds(pull.Labels)}
		kind := cmp.Or(cmp.Or(entry.Kinds...), otherKind)
		if labelled(ActionRequired) {
			kind = actionKind
		}
		byKind[kind] = append(byKind[kind], entry)
	}
	doc := Document{Groups: []Group{}}
	for _, kind := range slices.SortedFunc(maps.Keys(byKind), compareKinds) {
		slices.SortFunc(byKind[kind], func(a, b Entry) int { return cmp.Compare(a.Number, b.Number) })
		doc.Groups = append(doc.Groups, Group{kind, kindTitle(kind), byKind[kind]})
	}
	return doc
}

func kinds(labels []queue.Label) []string {
	found := []string{}
	for _, label := range labels {
		if kind, ok := strings.CutPrefix(strings.ToLower(string(label)), "kind/"); ok && kind != "" {
			found = append(found, kind)
		}
	}
	slices.SortFunc(found, compareKinds)
	return found
}

func compareKinds(a, b string) int {
	rank := func(kind string) int {
		if i := slices.Index(leadingKinds, kind); i >= 0 {
			return i - len(leadingKinds)
		} else if kind == otherKind {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}

func kindTitle(kind string) string {
	if kind == "api-change" {
		return "API change"
	}
	letters := []rune(strings.ReplaceAll(kind, "-", " "))
	return strings.ToUpper(string(letters[0])) + string(letters[1:])
}
