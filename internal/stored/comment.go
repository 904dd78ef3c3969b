package stored

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// CommentKind is what one of the queue's comments is for.
type CommentKind string

// The kinds.
const (
	StatusComment   CommentKind = "standing" // the one comment that is edited in place
	EjectionComment CommentKind = "ejection"
	ImpasseComment  CommentKind = "impasse" // on a head that keeps failing, and cannot be blamed
	AnswerComment   CommentKind = "answer"  // to a command

	NoticeComment     CommentKind = "notice"     // someone must act
	DelegationComment CommentKind = "delegation" // confirms a /delegate, which an answer would put an end to
	RelayComment      CommentKind = "relay"      // a /merge stack above has queued this pull request
	RetargetComment   CommentKind = "retarget"   // the queue changes the base, under an account that may be a person's
	LabelComment      CommentKind = "label"      // the queue adds its label, under an account that may consent
	UnlabelComment    CommentKind = "unlabel"    // the queue takes its label off, which is not to pass for a stop
	ButtonComment     CommentKind = "button"     // the queue turns auto-merge off, under an account that may be a person's
)

// CommentMarker is the marker on a comment.
type CommentMarker struct {
	Kind    CommentKind
	Head    queue.SHA       // that was ejected or set aside or, on a StatusComment, that landed
	To      queue.CommentID // that an AnswerComment answers
	In      queue.Place     // if To is not a comment
	Command string          // which of its commands
	Branch  queue.Branch    // which of its cherry-picks, the new base or, on a StatusComment, the base as Head landed
	Trunk   queue.Branch    // where it landed, if that was not yet its base
	Above   queue.Number    // that a RelayComment points to
	Given   time.Time       // when its /merge stack was given
	Notice  Notice          // that the comment gave when it was new
	Stall   StallNote       // on a StatusComment
	Notes

	// A head has one status. Where two pull requests share it, each keeps its own wait on its StatusComment too.
	Backoff Backoff
	Shared  queue.SHA
}

// Notice names what someone was told to act on.
type Notice struct {
	Cause string
	Head  queue.SHA
}

// Notes are what a StatusComment keeps for later runs, since the timeline does not show it.
type Notes struct {
	Queued bool // the comment shows the pull request in the queue or waiting its turn, set aside or ejected
	Tidy   Tidy

	// The queue's account may be a person's, so it notes what it is about to undo itself.
	Lapsed time.Time // the label that was added then, since its consent had lapsed
	Noted  time.Time // when it was last about to, unless the label has stayed after all

	Stopped time.Time // the last /cancel under auto-queue, which outlasts its comment

	// Outgrew is when the comment stopped saying that it had landed, since its head or base had changed. Another run may
	// be about to close it all the same.
	Outgrew time.Time
}

// Tidy says how far the queue has got with a landed pull request's branch and issues.
type Tidy string

// The stages. There is none for a pull request that has neither to see to.
const (
	TidyOwed Tidy = "owed"
	TidyDone Tidy = "done"
)

// StallNote records that a pull request has been held up by a stall, so that later runs do not take that for news.
type StallNote struct {
	Cause queue.StallCause
	After queue.TrialID // the last that had landed
	Own   bool          // the stall showed on this pull request, so others may land while it lasts
}

// AnswerTo is the marker on the answer to a command.
func AnswerTo(o queue.Command) CommentMarker {
	return CommentMarker{Kind: AnswerComment, To: o.Comment, In: o.In, Command: o.Word()}
}

// RelayOf is the marker on the comment that says which /merge stack has queued a pull request.
func RelayOf(c queue.Command) CommentMarker {
	return CommentMarker{Kind: RelayComment, To: c.Comment, In: c.In, Above: c.Above,
		Given: time.Unix(c.At.Unix(), 0).UTC()}
}

// ConfirmationOf is the marker on the reply to a /delegate.
func ConfirmationOf(c queue.Command) CommentMarker {
	return CommentMarker{Kind: DelegationComment, To: c.Comment, In: c.In}
}

// TurningOff is the marker on the comment with which the queue turns off the auto-merge that was turned on at some
// time.
func TurningOff(enabled time.Time) CommentMarker {
	return CommentMarker{Kind: ButtonComment, To: queue.CommentID(enabled.Unix())}
}

// Labelling is the marker on the comment with which the queue adds the label that last came off at some time, if ever.
func Labelling(removed time.Time) CommentMarker {
	return CommentMarker{Kind: LabelComment, To: queue.CommentID(max(0, removed.Unix()))}
}

// Unlabelling is the marker on the comment with which the queue takes off the label that was added at some time.
func Unlabelling(added time.Time) CommentMarker {
	return CommentMarker{Kind: UnlabelComment, To: queue.CommentID(added.Unix())}
}

// Retargeted reports whether the queue made a change of base. If its account is a person's, it has said so just before.
func Retargeted(pr *queue.PullRequest, e queue.Event, self queue.Login) bool {
	const within = 10 * time.Minute
	return e.Actor.Is(self) && (self.Bot() || slices.ContainsFunc(pr.Comments, func(c queue.Comment) bool {
		m, _ := ReadCommentMarker(c.Body)
		return m.Kind == RetargetComment && m.Branch == e.To && c.Author.Is(self) && e.At.Sub(c.At).Abs() <= within
	}))
}

// Outgrown reports whether the marker says that a pull request has landed, but its head or base has changed.
func (c CommentMarker) Outgrown(pr queue.PullRequest) bool {
	moved := c.Branch != "" && c.Branch != pr.Base && c.Trunk != pr.Base
	return c.Kind == StatusComment && c.Head != "" && (c.Head != pr.Head || moved)
}

const commentOpen, commentClose = "<!-- ", " -->\n"

// On puts the marker in front of a comment's text.
func (c CommentMarker) On(text string) string {
	f := fields{}.text("kind", string(c.Kind)).text("head", string(c.Head)).number("to", int64(c.To)).
		text("command", c.Command).text("in", string(c.In)).text("branch", string(c.Branch)).
		text("stall", string(c.Stall.Cause)).number("after", int64(c.Stall.After)).flag("own", c.Stall.Own).
		number("above", int64(c.Above)).text("cause", c.Notice.Cause).text("for", string(c.Notice.Head)).
		flag("queued", c.Queued).text("tidy", string(c.Tidy)).time("lapsed", c.Lapsed).time("noted", c.Noted).
		time("stopped", c.Stopped).time("outgrew", c.Outgrew).backoff(c.Backoff).text("shared", string(c.Shared)).
		text("trunk", string(c.Trunk)).time("given", c.Given)
	return commentOpen + f.String() + commentClose + text
}

// ReadCommentMarker reads the marker that a body opens with. Anywhere else it is only quoted.
// Anyone can write one, so the caller must check the author.
func ReadCommentMarker(body string) (CommentMarker, bool) {
	rest, ok := strings.CutPrefix(body, commentOpen+versionKey)
	if !ok {
		return CommentMarker{}, false
	}
	text, _, closed := strings.Cut(rest, " -->")
	f, ok := parseMarker(versionKey + text)
	stall := StallNote{Cause: queue.StallCause(f.get("stall")), After: queue.TrialID(f.getNumber("after")),
		Own: f.get("own") != ""}
	notes := Notes{Queued: f.get("queued") != "", Tidy: Tidy(f.get("tidy")), Lapsed: f.getTime("lapsed"),
		Noted: f.getTime("noted"), Stopped: f.getTime("stopped"), Outgrew: f.getTime("outgrew")}
	return CommentMarker{Kind: CommentKind(f.get("kind")), Head: queue.SHA(f.get("head")),
		To: queue.CommentID(f.getNumber("to")), In: queue.Place(f.get("in")), Command: f.get("command"),
		Branch: queue.Branch(f.get("branch")), Above: queue.Number(f.getNumber("above")), Given: f.getTime("given"),
		Notice: Notice{f.get("cause"), f.getSHA("for")}, Stall: stall, Notes: notes,
		Backoff: f.getBackoff(), Shared: f.getSHA("shared"), Trunk: queue.Branch(f.get("trunk"))}, ok && closed
}

// DashboardLabel is how the dashboard issue is found again.
const DashboardLabel queue.Label = "submit-queue-dashboard"

// DashboardIssue is the kind of marker that opens the dashboard issue's body.
const DashboardIssue CommentKind = "dashboard"

// DashboardLine is that marker, without a line end. It holds a digest of what the issue says, times
// aside, so that a later run can tell whether it has news.
func DashboardLine(gist string) string {
	sum := sha256.Sum256([]byte(gist))
	f := fields{}.text("kind", string(DashboardIssue)).text("gist", hex.EncodeToString(sum[:8]))
	return commentOpen + f.String() + " -->"
}
