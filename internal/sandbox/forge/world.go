// Package forge owns what the sandbox's GitHub knows and how it reacts: people, pull requests, checks, workflows and
// branch rules. It knows nothing of HTTP beyond the status that belongs to a refusal.
package forge

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// World is one repository and its forks. Callers hold its lock, through Do, for everything but the fields set by New.
type World struct {
	Git               *gitstore.Store
	Owner, Name       string
	APIURL, ServerURL string

	Settings Settings
	Quirks   Quirks
	Created  time.Time
	Main     *Repo
	Forks    map[string]*Repo // by owner
	Issues   []*Issue         // pull requests too; number n is at n-1
	Labels   []*Label
	Runs     []*Run
	Events   []Event

	Stacks     []*Stack
	Milestones []*Milestone
	Teams      []*Team
	Rulesets   []*Ruleset
	Protection map[string]*Protection // by branch
	Statuses   map[string][]*Status   // by commit, oldest first
	Suites     map[string][]*Suite    // by commit, oldest first
	CheckRuns  map[int64]*CheckRun    // jobs too, by id

	mu          sync.Mutex
	frozen      time.Time
	pinned      time.Time // while a delayed task runs, when it was due
	offset      time.Duration
	lastID      int64
	users       map[string]*User
	tokens      map[string]*Token
	refs        map[string]string    // by their names on disk
	parsed      map[string]*Workflow // by path and blob
	pathIDs     map[string]int64
	switched    map[int64]switched // by workflow
	renamed     map[string]string  // branches, by their old names
	foreign     map[string]*Repo   // by owner/name
	later       []task
	lastMerge   time.Time
	lastStack   int
	autoMerging []*Issue
}

// Settings are the repository's switches, under their REST names.
type Settings struct {
	Private             bool `json:"private"`
	DeleteBranchOnMerge bool `json:"delete_branch_on_merge"`
	AllowAutoMerge      bool `json:"allow_auto_merge"`
	AllowMergeCommit    bool `json:"allow_merge_commit"`
	AllowSquashMerge    bool `json:"allow_squash_merge"`
	AllowRebaseMerge    bool `json:"allow_rebase_merge"`
}

type task struct {
	due time.Time
	do  func()
}

// New returns the world of a repository. With a start time, its clock moves only by Advance.
func New(git *gitstore.Store, owner, name string, start time.Time) *World {
	w := &World{
		Git: git, Owner: owner, Name: name, frozen: start, lastID: 1000,
		Settings: Settings{AllowMergeCommit: true, AllowSquashMerge: true, AllowRebaseMerge: true},
		Forks:    map[string]*Repo{}, Protection: map[string]*Protection{},
		users: map[string]*User{}, tokens: map[string]*Token{}, refs: map[string]string{},
		Statuses: map[string][]*Status{}, Suites: map[string][]*Suite{}, CheckRuns: map[int64]*CheckRun{},
		parsed: map[string]*Workflow{}, pathIDs: map[string]int64{}, switched: map[int64]switched{},
		renamed: map[string]string{}, foreign: map[string]*Repo{},
	}
	w.Created = w.Now()
	w.Main = &Repo{ID: w.NextID(), Owner: w.User(owner), Name: name}
	for _, admin := range []*User{w.Main.Owner, w.User("owner")} {
		admin.Role, admin.Direct = Admin, Admin
	}
	w.noticePushes(false)
	return w
}

// Do runs f under the lock, once the world has caught up with the repository on disk and with the clock.
func (w *World) Do(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.disableQuiet()
	w.noticePushes(true)
	for len(w.later) > 0 && !w.later[0].due.After(w.Now()) {
		t := w.later[0]
		w.later, w.pinned = w.later[1:], t.due
		t.do()
		w.pinned = time.Time{}
	}
	w.autoMerge()
	f()
	w.autoMerge()
}

// Peek runs f under the lock without catching up.
func (w *World) Peek(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func (w *World) after(seconds int, do func()) {
	if seconds <= 0 {
		do()
		return
	}
	w.later = append(w.later, task{w.Now().Add(time.Duration(seconds) * time.Second), do})
	slices.SortStableFunc(w.later, func(a, b task) int { return a.due.Compare(b.due) })
}

// Now is the server's time, which like GitHub's has whole seconds.
func (w *World) Now() time.Time {
	return cmp.Or(w.pinned, cmp.Or(w.frozen, time.Now()).Add(w.offset).UTC().Truncate(time.Second))
}

// Advance moves the clock.
func (w *World) Advance(d time.Duration) { w.offset += d }

// NextID returns a database id that nothing else has.
func (w *World) NextID() int64 {
	w.lastID++
	return w.lastID
}

// largeID is for the kinds whose ids on GitHub have outgrown 32 bits.
func (w *World) largeID() int64 { return 1<<32 + w.NextID() }

// URL is the web address of a path in the repository.
func (w *World) URL(format string, args ...any) string {
	return w.ServerURL + "/" + w.Main.FullName() + fmt.Sprintf(format, args...)
}

// NodeID is the global id of something.
func NodeID(kind string, key any) string {
	return kind + "_" + base64.RawURLEncoding.EncodeToString(fmt.Append(nil, key))
}

// Event is one entry of the ordered record of what happened, for checkers that trust nothing else.
type Event struct {
	Seq    int       `json:"seq"`
	Time   time.Time `json:"time"`
	Kind   string    `json:"kind"`
	Actor  string    `json:"actor"`
	Number int       `json:"number,omitempty"`
	ID     int64     `json:"id,omitempty"`
	Fork   string    `json:"fork,omitempty"`
	Ref    string    `json:"ref,omitempty"`
	Head   string    `json:"head,omitempty"` // the branch that a pull request is opened from
	Old    string    `json:"old,omitempty"`
	New    string    `json:"new,omitempty"`
	SHA    string    `json:"sha,omitempty"`
	Name   string    `json:"name,omitempty"`
	State  string    `json:"state,omitempty"`
	Body   string    `json:"body,omitempty"`
}

func (w *World) record(by *User, e Event) {
	e.Seq, e.Time, e.Actor = len(w.Events)+1, w.Now(), by.Login
	w.Events = append(w.Events, e)
}

// Error is a refusal as GitHub's REST API words it.
type Error struct {
	Status  int
	Message string
	Details []Detail
}

// Detail is one cause of a failed validation.
type Detail struct {
	Resource string `json:"resource"`
	Code     string `json:"code"`
	Field    string `json:"field,omitempty"`
	Message  string `json:"message,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// ErrNotFound is also GitHub's answer to much that the caller may not do.
var ErrNotFound = Refuse(404, "Not Found")

// Refuse makes an Error.
func Refuse(status int, format string, args ...any) error {
	return &Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

// Invalid is a failed validation. The cause is one of GitHub's codes or else a sentence.
func Invalid(resource, field, format string, args ...any) error {
	cause := fmt.Sprintf(format, args...)
	detail := Detail{Resource: resource, Field: field, Code: cause}
	if strings.Contains(cause, " ") {
		detail.Code, detail.Message = "custom", cause
	}
	return &Error{422, "Validation Failed", []Detail{detail}}
}

// Filter returns the items that keep accepts, in a new slice.
func Filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// Without returns the items other than one, in a new slice.
func Without[T comparable](items []T, gone T) []T {
	return Filter(items, func(item T) bool { return item != gone })
}

// First returns at most n items.
func First[T any](items []T, n int) []T { return items[:min(n, len(items))] }

// newest leaves out each item that a later one replaces.
func newest[T any](items []T, replaces func(later, earlier T) bool) (kept []T) {
	for _, item := range items {
		kept = append(slices.DeleteFunc(kept, func(earlier T) bool { return replaces(item, earlier) }), item)
	}
	return kept
}

// Find returns the first item that match accepts, or nil.
func Find[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}

// Map returns what f makes of each item. The result is never nil, so it marshals as a list.
func Map[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}
