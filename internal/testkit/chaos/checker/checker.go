// Package checker judges the queue by the guarantees G1 to G9. It reads only git, the sandbox's records and CI's word on
// what it tested. It shares no code with the queue: what it knows of trailers and marks comes from docs/dev/formats.md.
//
// GitHub has no transactions, so the queue can act only on what it last read. The checker therefore asks whether a write
// was right at some moment since the reads behind it, and docs/dev/testing.md says which reads those are.
package checker

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// Rules say how the repository is set up. Its history may add and remove files but never edit one, so that a merge needs no diff.
type Rules struct {
	Queue       string   // the queue's login
	Bases       []Base   // that it serves, the default branch first
	Writers     []string // at first
	Label, Hold string
	Hotfix      string
	Timeout     time.Duration
	Reuse       bool                   // reuse-pr-runs
	RunDelay    time.Duration          // from a dispatch until GitHub lists its run
	HiddenForks bool                   // GitHub does not say when a fork's head arrived
	Unique      func(path string) bool // only one commit ever adds this file

	AutoQueue       bool
	RequiresQueue   bool // a rule of the default branch requires the status submit-queue
	DeletesBranches bool // delete_branch_on_merge
	Zone            *time.Location
	MergedElsewhere string // as OWNER/NAME#N, the one pull request of another repository that has merged

	HeadCheck  string              // the status in pr-checks, if any
	CodeOwners map[string][]string // by folder
	LongQueue  bool                // a run need not read all of it in each cycle
	NoDecision bool                // GitHub gives no review decision
	Owners     map[string]Owners   // by folder. With these, the config has the Kubernetes preset
	Self       string              // the path of the workflow that runs the queue

	Checks        []Check
	Sound         func(files Files, folder string) bool // the folder's tests deserve to pass
	WholeTree     bool                                  // the queue can see, or is told, that CI always tests everything
	SkipsControls bool                                  // CI may find nothing to test in a control
	Deploy        string                                // the after-merge workflow's path
	Deployed      string                                // the folder that its filter names, if it has one
}

// Guarantee names one of G1 to G9.
type Guarantee string

// The guarantees.
const (
	Tested    Guarantee = "G1"
	Consented Guarantee = "G2"
	Genuine   Guarantee = "G3"
	Stateless Guarantee = "G4"
	Progress  Guarantee = "G5"
	FairBlame Guarantee = "G6"
	Quiet     Guarantee = "G7"
	Contained Guarantee = "G8"
	Truthful  Guarantee = "G9"
)

// Breach is a broken guarantee.
type Breach struct {
	Guarantee Guarantee
	Text      string
}

func (b Breach) Error() string { return fmt.Sprintf("%s is broken: %s", b.Guarantee, b.Text) }

// A Moment is a point in the sandbox's record: the number of events before it.
type Moment int

// Run is what one process can be expected to know.
type Run struct {
	opened  Moment    // when its present cycle began
	cycle   Moment    // of the oldest answer in that cycle
	members Moment    // of its last look at pull requests, unless it has fetched or landed since
	base    Moment    // the same for the base's tip
	looked  time.Time // when it last looked at pull requests

	lastSent, sentBefore Moment // its last request, and the one before

	cycles       int
	openedAt     time.Time
	writesBefore int // its present cycle
	handedOver   bool

	began       Moment
	oldest      Moment // of all its answers, which a stale one may put before that
	at          time.Time
	writes      int
	wroteLate   bool // not before a later cycle, that began at a later time
	undisturbed bool // it has ended, and nothing was in its way

	log  string
	owed []string // words that the log must hold by the time the run next sleeps or ends
}

// Checker follows one sandbox. Only one request of the queue may be under way at a time.
type Checker struct {
	Rules
	Reused int            // landings that rightly had no CI of their own
	Landed map[string]int // pull requests, by what was notable about their landing
	Tries  map[string]int // by their results

	server       *sandbox.Server
	git          *gitstore.Store
	events       []sandbox.Event
	clock        time.Time
	versions     map[int][]version // of each pull request, oldest first
	reactions    map[int]bool      // the events that are GitHub's own doing, by sequence number
	landings     map[member][]sandbox.Event
	meant        map[member]bool   // it landed as a member, and not inside one
	asked        map[int]Run       // what was known when an asynchronous merge was asked for, by pull request
	readBefore   map[int]Moment    // the oldest answer behind each of the queue's events, by sequence number
	lookedBefore map[int]time.Time // the last look at pull requests before each dispatch, by sequence number
	judged       int
	sender       *Run
	sent         Moment       // when its request was sent
	linksRead    Moment       // while a landing's consent is judged, when the branches of closed links were read
	authors      map[int]*Run // of the queue's events, by sequence number
	astray       map[int]bool // merges whose pull request was retargeted after the last look at it
	finished     *Run         // the last run, if it ran undisturbed
	statuses     map[string]write
	markers      map[int]url.Values // of the queue's statuses, by sequence number
	trials       []*trial
	protections  []*Protection
	reports      []report
	pullReports  []pullReport
	breaches     []error
}

// New returns a checker that reads a sandbox and its repository.
func New(r Rules, server *sandbox.Server, git *gitstore.Store) *Checker {
	return &Checker{
		Rules: r, Landed: map[string]int{}, Tries: map[string]int{}, server: server, git: git, sender: &Run{},
		versions: map[int][]version{}, reactions: map[int]bool{}, landings: map[member][]sandbox.Event{},
		meant: map[member]bool{}, asked: map[int]Run{}, readBefore: map[int]Moment{}, authors: map[int]*Run{},
		lookedBefore: map[int]time.Time{}, astray: map[int]bool{}, statuses: map[string]write{}, markers: map[int]url.Values{},
	}
}

// Now judges what has happened so far, and returns the present moment.
func (c *Checker) Now() Moment {
	for _, e := range c.server.Events(len(c.events)) {
		c.events = append(c.events, c.asRun(e))
	}
	c.clock = c.server.Now()
	c.replay(c.events[c.judged:])
	for ; c.judged < len(c.events); c.judged++ {
		c.judge(c.events[c.judged])
	}
	return Moment(len(c.events))
}

// asRun restates a status from CI outside Actions as the workflow run that it stands for.
func (c *Checker) asRun(e sandbox.Event) sandbox.Event {
	if e.Kind == "status" && e.Actor != c.Queue && c.check(e.Name).Outside {
		e.Kind, e.State = "run", strings.Replace(e.State, "pending", "in_progress", 1)
	}
	return e
}

// Breaches lists all that was found so far.
func (c *Checker) Breaches() []error {
	c.Now()
	return c.breaches
}

// Begin notes that a run of the queue starts.
func (c *Checker) Begin() *Run {
	now := c.Now()
	return &Run{opened: now, cycle: now, members: now, base: now, began: now, oldest: now, at: c.clock, looked: c.clock}
}

// Sending notes that a run's request is about to take effect. A read shows the world as of a moment, which for a stale one is past.
func (c *Checker) Sending(r *Run, call sandbox.Call, asOf Moment) {
	now := c.Now()
	asks := func(field string) bool {
		return call.Kind == sandbox.KindGraphQL && bytes.Contains(call.Body, []byte(field))
	}
	r.lastSent, r.sentBefore = now, r.lastSent
	switch c.sender, c.sent = r, now; {
	case call.Write:
		r.wroteLate = r.wroteLate || r.writes == 0 && r.cycles > 1 && r.openedAt.After(r.at)
		r.writes++
		c.judgeStatus(call)
	case call.Kind == sandbox.KindFetch:
		r.members, r.base = now, now
	case asks("viewer"): // a cycle opens by asking who it is
		r.opened, r.cycle = now, asOf
		r.cycles, r.openedAt, r.writesBefore = r.cycles+1, c.clock, r.writes
	case asks("isDraft"):
		r.members, r.looked = asOf, c.clock
	case asks("qualifiedName") && !asks("associatedPullRequests"): // which is about links
		r.base = asOf
	}
	r.cycle, r.oldest = min(r.cycle, asOf), min(r.oldest, asOf)
}

func (c *Checker) judge(e sandbox.Event) {
	if e.Kind == "ref" && isTrial(e) && e.New != gitstore.Zero {
		c.trials = append(c.trials, c.readTrial(e))
	}
	if e.Kind == "run" {
		c.judgeRun(e)
	}
	if e.Actor != c.Queue {
		c.judgeAutoMerge(e)
		return
	}
	if c.authors[e.Seq], c.readBefore[e.Seq] = c.sender, c.sender.cycle; c.reactions[e.Seq] {
		return
	}
	if callsMerged(e) {
		c.judgeCalledMerged(e)
	}
	switch e.Kind {
	case "ref":
		c.judgeMove(e)
	case "dispatch":
		c.lookedBefore[e.Seq] = c.sender.looked
		c.judgeDispatch(e)
	case "comment":
		c.judgeComment(e)
		c.judgeNotice(e)
		if markOf(e).Get("command") == "try" {
			c.judgeTryAnswer(e)
		}
	case "status":
		if e.Name == "submit-queue" && e.State == "failure" {
			c.judgeFailedHead(e)
		}
		if c.unvouched(e) {
			c.judgeSetAside(e)
		}
	case "merge_requested":
		c.asked[e.Number] = *c.sender
	case "retargeted":
		c.judgeRetarget(e)
	case "labeled", "unlabeled":
		c.judgeLabelling(e)
	case "closed":
		c.judgeClose(e)
	}
}

func (c *Checker) judgeLabelling(e sandbox.Event) {
	switch {
	case e.Ref == "": // the dashboard issue
	case e.Name != c.Label:
		c.judgeProwLabel(e)
	case e.Kind == "labeled":
		c.judgeLabel(e)
		c.judgeRelay(e)
	default:
		c.judgeUnlabel(e)
	}
}

func breach(g Guarantee, format string, args ...any) Breach {
	return Breach{g, fmt.Sprintf(format, args...)}
}

func (c *Checker) breach(g Guarantee, format string, args ...any) {
	c.breaches = append(c.breaches, breach(g, format, args...))
}

func before(e sandbox.Event) Moment { return Moment(e.Seq - 1) }

// sometime reports whether something held at any moment from then until an event.
func sometime(from Moment, e sandbox.Event, held func(Moment) bool) bool {
	for m := before(e); m >= min(from, before(e)); m-- {
		if held(m) {
			return true
		}
	}
	return false
}

// last finds the newest event before a moment that is like this. It is zero if there is none.
func (c *Checker) last(m Moment, like func(sandbox.Event) bool) sandbox.Event {
	for _, e := range slices.Backward(c.events[:m]) {
		if like(e) {
			return e
		}
	}
	return sandbox.Event{}
}

// unseen reports whether an event came after the reads of the run that is now writing.
func (c *Checker) unseen(e sandbox.Event) bool { return before(e) >= c.sender.cycle }

const heads = "refs/heads/"

func branchOf(e sandbox.Event) string { return strings.TrimPrefix(e.Ref, heads) }

func moves(branch string) func(sandbox.Event) bool {
	return func(e sandbox.Event) bool { return e.Kind == "ref" && e.Fork == "" && e.Ref == heads+branch }
}

func (c *Checker) tip(branch string, m Moment) string { return c.last(m, moves(branch)).New }
