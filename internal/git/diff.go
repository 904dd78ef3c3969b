package git

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Span is the lines of a file from Start up to End, counted from 0. An empty one is a place between lines.
type Span struct{ Start, End int }

// Len is how many lines the span holds.
func (s Span) Len() int { return s.End - s.Start }

// Hunk is some lines of one file, and those that another has in their place.
type Hunk struct{ Old, New Span }

var hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

// Hunks compares two files that the clone holds as text, without context.
func (r *Repo) Hunks(ctx context.Context, from, to queue.SHA) ([]Hunk, error) {
	out, err := r.git(ctx, "diff", "--text", "--unified=0", "--end-of-options", string(from), string(to))
	var hunks []Hunk
	for _, m := range hunkHeader.FindAllStringSubmatch(out.stdout, -1) {
		hunks = append(hunks, Hunk{span(m[1], m[2]), span(m[3], m[4])})
	}
	return hunks, err
}

// span reads a range of a hunk's header. Git counts from 1, and names an empty range by the line before it.
func span(line, count string) Span {
	start, _ := strconv.Atoi(line)
	n, _ := strconv.Atoi(cmp.Or(count, "1"))
	if n > 0 {
		start--
	}
	return Span{start, start + n}
}

// Renames gives the new path of each file that moved between two trees, by its old one.
func (r *Repo) Renames(ctx context.Context, from, to queue.SHA) (map[string]string, error) {
	// The limit on files is the one that a merge has.
	c := command{access: lazy, args: []string{"diff-tree", "-r", "-z", "--find-renames", "-l7000", "--diff-filter=R",
		"--name-status", "--end-of-options", string(from), string(to)}}
	out, err := r.runRemote(ctx, c)
	renames := map[string]string{}
	for fields := strings.Split(out.stdout, "\x00"); len(fields) >= 3; fields = fields[3:] {
		renames[fields[1]] = fields[2]
	}
	return renames, err
}
