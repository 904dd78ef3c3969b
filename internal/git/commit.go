package git

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Identity is a person or a bot as commits name them.
type Identity struct{ Name, Email string }

// String gives "Name <email>", without the characters that would break a commit's header.
func (i Identity) String() string {
	plain := func(text string) string {
		return strings.TrimSpace(strings.Map(func(r rune) rune {
			if r == '<' || r == '>' || unicode.IsControl(r) {
				return -1
			}
			return r
		}, text))
	}
	return cmp.Or(plain(i.Name), "unknown") + " <" + plain(i.Email) + ">"
}

// ParseIdentity reads the "Name <email>" that text opens with.
func ParseIdentity(text string) (Identity, bool) {
	name, rest, _ := strings.Cut(text, "<")
	email, _, ok := strings.Cut(rest, ">")
	return Identity{strings.TrimSpace(name), email}, ok
}

// Stamp is an identity with a time, as in a commit's author header.
type Stamp string

// Identity is who the stamp names.
func (s Stamp) Identity() Identity {
	identity, _ := ParseIdentity(string(s))
	return identity
}

func (s Stamp) time() time.Time {
	seconds, _, _ := strings.Cut(strings.TrimSpace(string(s[strings.LastIndexByte(string(s), '>')+1:])), " ")
	n, _ := strconv.ParseInt(seconds, 10, 64) // like git, take a broken date for the epoch
	return time.Unix(n, 0)
}

// Commit is a commit with its author, as git shows it in UTF-8.
type Commit struct {
	queue.Commit
	Author    Stamp
	Committer Stamp // as it was read; the queue commits all that it writes
}

// ReadCommit reads a commit that the clone holds.
func (r *Repo) ReadCommit(ctx context.Context, sha queue.SHA) (Commit, error) {
	o, err := r.read(ctx, "commit", sha)
	if err != nil {
		return Commit{}, err
	}
	headers, message, _ := strings.Cut(string(o.data), "\n\n")
	c := Commit{Commit: queue.Commit{SHA: sha, Message: message}}
	encoded := false
	for i, line := range strings.Split(headers, "\n") {
		// Git takes the tree from the first line and parents from the lines right after it. So must we,
		// or a crafted commit could show git one tree and the comparison another.
		switch key, value, _ := strings.Cut(line, " "); {
		case key == "tree" && i == 0:
			c.Tree = queue.SHA(strings.ToLower(value))
		case key == "parent" && i == len(c.Parents)+1:
			c.Parents = append(c.Parents, queue.SHA(strings.ToLower(value)))
		case key == "author":
			c.Author = Stamp(value)
		case key == "committer":
			c.Committer, c.At = Stamp(value), Stamp(value).time()
		case key == "encoding":
			encoded = true
		}
	}
	if encoded {
		return r.inUTF8(ctx, c)
	}
	return c, nil
}

// inUTF8 has git convert the author and the message of a commit that names its encoding.
func (r *Repo) inUTF8(ctx context.Context, c Commit) (Commit, error) {
	if known, ok := r.converted[c.SHA]; ok {
		return known, nil
	}
	out, err := r.git(ctx, "rev-list", "--no-walk", "--header", "--encoding=UTF-8", string(c.SHA))
	if err != nil {
		return Commit{}, err
	}
	// Git prints the headers as they are, and indents the message.
	headers, message, _ := strings.Cut(strings.TrimSuffix(out.stdout, "\x00"), "\n\n")
	for line := range strings.SplitSeq(headers, "\n") {
		if author, ok := strings.CutPrefix(line, "author "); ok {
			c.Author = Stamp(author)
		}
	}
	c.Message = strings.ReplaceAll(strings.TrimPrefix(message[:min(len(message), MaxText)], "    "), "\n    ", "\n")
	r.converted[c.SHA] = c
	return c, nil
}

// WriteCommit stores c, committed by the queue at c.At and signed if there is a key.
// Without an author, the queue is the author too.
func (r *Repo) WriteCommit(c Commit) (queue.SHA, error) {
	headers := r.headers(c)
	body := "\n" + strings.ReplaceAll(c.Message, "\x00", "")
	if r.signer != nil {
		signature, err := sign(r.signer, headers+body)
		if err != nil {
			return "", fmt.Errorf("signing a commit: %w", err)
		}
		headers += "gpgsig " + strings.ReplaceAll(signature, "\n", "\n ") + "\n"
	}
	return r.write("commit", []byte(headers+body))
}

func (r *Repo) headers(c Commit) string {
	who := cmp.Or(r.options.Committer, Identity{"submit-queue", "submit-queue@users.noreply.github.com"})
	committer := Stamp(fmt.Sprintf("%s %d +0000", who, max(c.At.Unix(), 0)))
	return fmt.Sprintf("tree %s\n%sauthor %s\ncommitter %s\n",
		c.Tree, lines("parent %s", c.Parents), cmp.Or(c.Author, committer), committer)
}

// Graft stores a commit that is never pushed: it gives a tree other parents, to steer a merge's choice
// of base. The same arguments give the same commit.
func (r *Repo) Graft(ctx context.Context, tree queue.SHA, parents ...queue.SHA) (queue.SHA, error) {
	c := Commit{Commit: queue.Commit{Tree: tree, Parents: parents}}
	for _, sha := range parents {
		parent, err := r.ReadCommit(ctx, sha)
		if err != nil {
			return "", err
		}
		// Git walks by date, and would read all history before it looked at an old commit.
		if parent.At.After(c.At) {
			c.At = parent.At
		}
	}
	return r.write("commit", []byte(r.headers(c)+"\n"))
}

// Ancestry gives, for each commit that tips reach, its id, its tree's and its parents'.
// It leaves out most of what known reach; with skewed dates git lists some of that too.
func (r *Repo) Ancestry(ctx context.Context, tips, known []queue.SHA) ([][]queue.SHA, error) {
	args := []string{"rev-list", "--no-commit-header", "--format=%H %T %P", "--stdin"}
	out, err := r.run(ctx, command{args: args, stdin: lines("%s", tips) + lines("^%s", known)})
	var rows [][]queue.SHA
	for line := range strings.Lines(out.stdout) {
		rows = append(rows, parseIDs(line))
	}
	return rows, err
}

// MergeBases lists the best common ancestors of head and a merge of the others. Unrelated histories have none.
func (r *Repo) MergeBases(ctx context.Context, head queue.SHA, others ...queue.SHA) ([]queue.SHA, error) {
	args := []string{"merge-base", "--all", "--end-of-options", string(head)}
	for _, sha := range others {
		args = append(args, string(sha))
	}
	out, err := r.git(ctx, args...)
	if err != nil && out.code != 1 {
		return nil, err
	}
	return parseIDs(out.stdout), nil
}

func parseIDs(text string) (ids []objectID) {
	for id := range strings.FieldsSeq(text) {
		ids = append(ids, objectID(id))
	}
	return ids
}

func lines(format string, ids []objectID) string {
	var out strings.Builder
	for _, id := range ids {
		fmt.Fprintf(&out, format+"\n", id)
	}
	return out.String()
}
