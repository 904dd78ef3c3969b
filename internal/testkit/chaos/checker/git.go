package checker

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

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
			file := change.Path
			clean = clean && (files[file] == was[file] || files[file] == now[file])
			if files[file] = now[file]; now[file] == "" {
				delete(files, file)
			}
		}
	}
	return files, clean
}

var pullTrailer = regexp.MustCompile(`(?m)^Submit-Queue-Pull: (\d+) ([0-9a-f]{40})`)

// trailers is a message's last paragraph, with the lines that were cut put together again.
func (c *Checker) trailers(sha string) string {
	message := c.git.Commit(sha).Message
	return strings.ReplaceAll(message[strings.LastIndex(message, "\n\n")+1:], "\\\nSubmit-Queue-More: ", "")
}

func membersIn(trailers string, trailer *regexp.Regexp) (members []member) {
	for _, match := range trailer.FindAllStringSubmatch(trailers, -1) {
		number, _ := strconv.Atoi(match[1])
		members = append(members, member{number, match[2]})
	}
	return members
}

// changes reports whether two commits differ in a folder, which is "" for anywhere.
func (c *Checker) changes(from, to, folder string) bool {
	return slices.ContainsFunc(c.git.Touched(from, to, ""), func(change gitstore.Change) bool {
		return folder == "" || path.Dir(change.Path) == folder
	})
}

func (c *Checker) tree(sha string) string { return c.git.Commit(sha).Tree }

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
