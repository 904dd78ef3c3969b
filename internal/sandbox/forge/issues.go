package forge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// Issue is an issue or, if Pull is set, a pull request.
type Issue struct {
	*Pull
	Repo                             *Repo
	ID                               int64
	Number                           int
	Title, Body                      string
	StateReason                      string      // of an issue, once it has been closed
	Revisions                        []*Revision // of the body, oldest first; none until it is edited
	Author, Editor                   *User
	Created, Updated, Edited, Closed time.Time
	Labels                           []*Label
	Assignees                        []*User
	Milestone                        *Milestone
	Comments                         []*Comment
	Timeline                         []*Item
}

// Revision is one text that a description has had.
type Revision struct {
	ID     int64
	Editor *User
	At     time.Time
	Body   string
}

// Key identifies the issue in a cursor.
func (i *Issue) Key() int64 { return i.ID }

// Open reports whether the issue is open.
func (i *Issue) Open() bool { return i.Closed.IsZero() }

// State is "open" or "closed".
func (i *Issue) State() string {
	if i.Open() {
		return "open"
	}
	return "closed"
}

// NodeID is the issue's global id.
func (i *Issue) NodeID() string {
	if i.Pull != nil {
		return NodeID("PR", i.ID)
	}
	return NodeID("I", i.ID)
}

// HasLabel ignores letter case, as GitHub does.
func (i *Issue) HasLabel(name string) bool { return findLabel(i.Labels, name) != nil }

// Item is an entry of an issue's timeline. Type is its GraphQL type.
type Item struct {
	ID            int64
	Type          string
	Actor         *User
	At            time.Time
	Label         *Label
	Subject       *User  // who was assigned or asked to review
	Team          *Team  // or the team that was asked
	Before, After string // commits, branches, titles, or a review's state
	Source, Other *Issue // the two ends of a link; Other is also the pull request that closed an issue
	Reason, Code  string // why an issue was closed, a review dismissed, or auto-merge turned off
	Stack         *Stack
	Comment       *Comment
	Review        *Review
}

// Key identifies the item in a cursor.
func (i *Item) Key() int64 { return i.ID }

// Label is a repository's label.
type Label struct {
	ID                       int64
	Name, Color, Description string
}

// Milestone is a repository's milestone.
type Milestone struct {
	ID                        int64
	Number                    int
	Title, Description, State string
	Creator                   *User
	Created, Due              time.Time
}

// Comment is a comment on an issue or in a review thread.
type Comment struct {
	ID                       int64
	Issue                    *Issue
	Author, Editor           *User
	Body                     string
	Created, Updated, Edited time.Time
}

// Key identifies the comment in a cursor.
func (c *Comment) Key() int64 { return c.ID }

// Issue returns the issue or pull request with a number, or nil.
func (w *World) Issue(number int) *Issue {
	if number < 1 || number > len(w.Issues) {
		return nil
	}
	return w.Issues[number-1]
}

// IssueURL is the web address of an issue or pull request.
func (w *World) IssueURL(i *Issue) string {
	kind := "issues"
	if i.Pull != nil {
		kind = "pull"
	}
	return fmt.Sprintf("%s/%s/%s/%d", w.ServerURL, i.Repo.FullName(), kind, i.Number)
}

func checkBody(resource, body string) error {
	if len(body) > 262144 {
		return Invalid(resource, "body", "Body is too long (maximum is 65536 characters)")
	}
	return nil
}

// OpenIssue opens an issue, or a pull request if pull is not nil.
func (w *World) OpenIssue(by *User, title, body string, pull *Pull) (*Issue, error) {
	if strings.TrimSpace(title) == "" {
		return nil, Invalid("Issue", "title", "missing_field")
	}
	if err := checkBody("Issue", body); err != nil {
		return nil, err
	}
	i := &Issue{Pull: pull, Repo: w.Main, ID: w.NextID(), Title: title, Body: body, Author: by, Created: w.Now()}
	w.Issues, i.Number = append(w.Issues, i), len(w.Issues)+1
	e := Event{Kind: "opened", Name: title, Body: body}
	if pull != nil {
		e.Head = pull.Head
	}
	if pull != nil && pull.Draft {
		e.State = "draft"
	}
	w.recordOn(by, i, e)
	return i, nil
}

func (w *World) recordOn(by *User, i *Issue, e Event) {
	i.Updated, e.Number = w.Now(), i.Number
	if i.Pull != nil {
		e.Ref, e.SHA = Heads+i.Base, cmp.Or(e.SHA, i.HeadSHA)
	}
	w.record(by, e)
}

// recordItem adds to the timeline and to the record.
func (w *World) recordItem(by *User, i *Issue, item Item, e Event) {
	w.addToTimeline(by, i, item)
	w.recordOn(by, i, e)
}

func (w *World) addToTimeline(by *User, i *Issue, item Item) {
	item.ID, item.Actor, item.At = w.largeID(), by, w.Now()
	i.Timeline = append(i.Timeline, &item)
}

// Edit changes the title and the body, where they are not nil.
func (w *World) Edit(by *User, i *Issue, title, body *string) error {
	if body != nil && *body != i.Body {
		if err := checkBody("Issue", *body); err != nil {
			return err
		}
		if i.Revisions == nil {
			i.Revisions = []*Revision{{w.largeID(), i.Author, i.Created, i.Body}}
		}
		i.Revisions = append(i.Revisions, &Revision{w.largeID(), by, w.Now(), *body})
		i.Body, i.Editor, i.Edited = *body, by, w.Now()
		w.recordOn(by, i, Event{Kind: "edited", Body: *body})
	}
	if title != nil && *title != i.Title {
		item := Item{Type: "RenamedTitleEvent", Before: i.Title, After: *title}
		w.recordItem(by, i, item, Event{Kind: "renamed", Name: *title})
		i.Title = *title
	}
	return nil
}

// SetState closes or reopens. The empty state changes nothing, and only an issue that is closed keeps the reason.
func (w *World) SetState(by *User, i *Issue, state, reason string) error {
	if !slices.Contains([]string{"", "completed", "not_planned", "duplicate", "reopened"}, reason) {
		return Invalid("Issue", "state_reason", "invalid")
	}
	switch state {
	case "", i.State():
	case "closed":
		w.closeWith(by, i, Item{Reason: reason})
	case "open":
		if i.Pull != nil {
			if err := w.reopenPull(by, i); err != nil {
				return err
			}
		} else {
			i.StateReason = "reopened"
		}
		i.Closed = time.Time{}
		w.recordItem(by, i, Item{Type: "ReopenedEvent", Reason: i.StateReason}, Event{Kind: "reopened"})
	default:
		return Invalid("Issue", "state", "invalid")
	}
	return nil
}

func (w *World) close(by *User, i *Issue) { w.closeWith(by, i, Item{}) }

// closeWith takes an item that may have a reason, and the commit or the pull request that did it.
func (w *World) closeWith(by *User, i *Issue, item Item) {
	i.Closed = w.Now()
	if i.Pull == nil {
		i.StateReason = cmp.Or(item.Reason, "completed")
	}
	item.Type, item.Reason = "ClosedEvent", i.StateReason
	w.recordItem(by, i, item, Event{Kind: "closed"})
	if i.Pull != nil && i.Merged.IsZero() {
		w.stopAutoMerge(by, i, pullClosed)
	}
}

func findLabel(labels []*Label, name string) *Label {
	return Find(labels, func(l *Label) bool { return strings.EqualFold(l.Name, name) })
}

// Label returns the repository's label with a name, or nil.
func (w *World) Label(name string) *Label { return findLabel(w.Labels, name) }

// EnsureLabel returns a label, which it creates if need be.
func (w *World) EnsureLabel(name string) (*Label, error) {
	if name == "" || utf8.RuneCountInString(name) > 50 {
		return nil, Invalid("Label", "name", "invalid")
	}
	if w.Label(name) == nil {
		w.Labels = append(w.Labels, &Label{ID: w.NextID(), Name: name, Color: "ededed"})
	}
	return w.Label(name), nil
}

// SetLabels adds labels, and with only set removes the others. Adding one that is there leaves no trace.
func (w *World) SetLabels(by *User, i *Issue, names []string, only bool) error {
	var wanted []*Label
	for _, name := range names {
		label, err := w.EnsureLabel(name)
		if err != nil {
			return err
		}
		wanted = append(wanted, label)
	}
	for _, label := range Filter(i.Labels, func(l *Label) bool { return only && !slices.Contains(wanted, l) }) {
		w.RemoveLabel(by, i, label)
	}
	for _, label := range wanted {
		if !slices.Contains(i.Labels, label) {
			i.Labels = append(i.Labels, label)
			w.recordItem(by, i, Item{Type: "LabeledEvent", Label: label}, Event{Kind: "labeled", Name: label.Name})
		}
	}
	return nil
}

// RemoveLabel takes off a label that the issue has.
func (w *World) RemoveLabel(by *User, i *Issue, label *Label) {
	i.Labels = Without(i.Labels, label)
	w.recordItem(by, i, Item{Type: "UnlabeledEvent", Label: label}, Event{Kind: "unlabeled", Name: label.Name})
}

// toggle adds something to a list or removes it, and reports whether that changed it.
func toggle[T comparable](list *[]T, item T, add bool) bool {
	if slices.Contains(*list, item) == add {
		return false
	}
	if *list = Without(*list, item); add {
		*list = append(*list, item)
	}
	return true
}

// Assign adds or removes an assignee. GitHub silently skips those who have no role and took no part.
func (w *World) Assign(by *User, i *Issue, u *User, add bool) {
	involved := u == i.Author || Find(i.Comments, func(c *Comment) bool { return c.Author == u }) != nil
	switch {
	case add && (u.Role > None || involved) && len(i.Assignees) < 10 && toggle(&i.Assignees, u, true):
		w.recordItem(by, i, Item{Type: "AssignedEvent", Subject: u}, Event{Kind: "assigned", Name: u.Login})
	case !add && toggle(&i.Assignees, u, false):
		w.recordItem(by, i, Item{Type: "UnassignedEvent", Subject: u}, Event{Kind: "unassigned", Name: u.Login})
	}
}

// SetMilestone sets the milestone, or with nil clears it.
func (w *World) SetMilestone(by *User, i *Issue, m *Milestone) {
	e := Event{Kind: "milestone"}
	if old := i.Milestone; old != nil && old != m {
		w.addToTimeline(by, i, Item{Type: "DemilestonedEvent", After: old.Title})
	}
	if m != nil && m != i.Milestone {
		w.addToTimeline(by, i, Item{Type: "MilestonedEvent", After: m.Title})
	}
	if i.Milestone = m; m != nil {
		e.Name = m.Title
	}
	w.recordOn(by, i, e)
}
