package mark

import (
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Kind is what one of the queue's comments is for.
type Kind string

// The kinds.
const (
	Standing Kind = "standing" // the one comment that is edited in place
	Ejection Kind = "ejection"
	Answer   Kind = "answer" // to a command
)

// Comment is the mark on a comment.
type Comment struct {
	Kind    Kind
	Head    queue.SHA       // that was ejected or, on a Standing comment, that landed
	To      queue.CommentID // that an Answer answers
	Command string          // which of its commands
}

const commentOpen, commentClose = "<!-- ", " -->\n"

// On puts the mark in front of a comment's text.
func (c Comment) On(text string) string {
	f := fields{}.text("kind", string(c.Kind)).text("head", string(c.Head)).number("to", int64(c.To)).text("command", c.Command)
	return commentOpen + f.String() + commentClose + text
}

// ReadComment reads the mark that a body opens with. Anywhere else it is only quoted.
// Anyone can write one, so the caller must check the author.
func ReadComment(body string) (Comment, bool) {
	rest, ok := strings.CutPrefix(body, commentOpen+versionKey)
	if !ok {
		return Comment{}, false
	}
	text, _, closed := strings.Cut(rest, " -->")
	f, ok := parse(versionKey + text)
	return Comment{Kind: Kind(f.get("kind")), Head: queue.SHA(f.get("head")), To: queue.CommentID(f.getNumber("to")),
		Command: f.get("command")}, ok && closed
}
