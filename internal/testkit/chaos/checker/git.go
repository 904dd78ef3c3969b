package checker

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// Files maps each path of a commit to its blob.
type Files map[string]string

// Files reads a commit's tree.
func (c *Checker) Files(sha string) Files {
	files := Files{}
	for _, change := range c.git.Touched("", sha, "") {
		files[change.Path] = c.git.Lookup(sha, change.Path).SHA
	}
	return files
}

// member is a pull request at one head.
type member struct {
	pull int
	head string
}

// union is what merging members into a commit gives. Two different changes to one path are a conflict.
func (c *Checker) union(onto string, members ...member) (files Files, clean bool) {
	files, clean = c.Files(onto), true
	for _, m := range members {
		was, now := c.Files(c.git.MergeBase(onto, m.head)), c.Files(m.head)
		for _, change := range c.git.Touched(c.git.MergeBase(onto, m.head), m.head, "") {
			path := change.Path
			clean = clean && (files[path] == was[path] || files[path] == now[path])
			if files[path] = now[path]; now[path] == "" {
				delete(files, path)
			}
		}
	}
	return files, clean
}

// trial is a commit that a branch with a trial's name has pointed at, whoever pushed it.
type trial struct {
	branch, tip         string
	id                  int
	base, purpose, root string
	started             time.Time
	members             []member
}

var (
	trialRef      = regexp.MustCompile(`^refs/heads/submit-queue/.+/[1-9][0-9]*$`)
	trialTrailer  = regexp.MustCompile(`(?m)^Submit-Queue-Trial: v1 id=(\d+) base=(\S+) purpose=(\S+) method=\S+ started=(\S+) root=(\S+)`)
	memberTrailer = regexp.MustCompile(`(?m)^Submit-Queue-Member: (\d+) ([0-9a-f]{40})`)
	pullTrailer   = regexp.MustCompile(`(?m)^Submit-Queue-Pull: (\d+) ([0-9a-f]{40})`)
)

func isOwedRef(e sandbox.Event) bool { return strings.HasPrefix(e.Ref, "refs/submit-queue-owed/") }

func isTrial(e sandbox.Event) bool { return e.Fork == "" && trialRef.MatchString(e.Ref) }

// trailers is a message's last paragraph.
func (c *Checker) trailers(sha string) string {
	message := c.git.Commit(sha).Message
	return message[strings.LastIndex(message, "\n\n")+1:]
}

func membersIn(trailers string, trailer *regexp.Regexp) (members []member) {
	for _, match := range trailer.FindAllStringSubmatch(trailers, -1) {
		number, _ := strconv.Atoi(match[1])
		members = append(members, member{number, match[2]})
	}
	return members
}

func (c *Checker) readTrial(e sandbox.Event) *trial {
	t := &trial{branch: branchOf(e), tip: e.New, members: membersIn(c.trailers(e.New), memberTrailer)}
	if match := trialTrailer.FindStringSubmatch(c.trailers(e.New)); match != nil {
		t.id, _ = strconv.Atoi(match[1])
		t.base, t.purpose, t.root = match[2], match[3], match[5]
		t.started, _ = time.Parse(time.RFC3339, match[4])
	}
	return t
}

func byStart(a, b *trial) int { return cmp.Or(a.started.Compare(b.started), cmp.Compare(a.id, b.id)) }

// line lists the first-parent history of tip, oldest first, above stop.
func (c *Checker) line(tip, stop string) (commits []*gitstore.Commit) {
	for commit := c.git.Commit(tip); commit != nil && commit.SHA != stop; {
		if commits = append(commits, commit); len(commit.Parents) == 0 {
			break
		}
		commit = c.git.Commit(commit.Parents[0])
	}
	slices.Reverse(commits)
	return commits
}

// holds reports whether a commit has a member's head, or a squashed or rebased copy of it, reverted since or not.
func (c *Checker) holds(tip string, m member) bool {
	return c.git.Contains(tip, m.head) || slices.ContainsFunc(c.line(tip, ""), func(commit *gitstore.Commit) bool {
		return slices.Contains(membersIn(c.trailers(commit.SHA), pullTrailer), m)
	})
}

// verdict is the state of CI's newest run on a commit, or "".
func (c *Checker) verdict(sha string, m Moment) string {
	var newest sandbox.Event
	for _, e := range c.events[:m] {
		if e.Kind == "run" && e.Name == c.CI && e.SHA == sha && e.ID >= newest.ID {
			newest = e
		}
	}
	return newest.State
}
