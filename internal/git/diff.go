package git

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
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

// ErrTooLarge means that a change has more paths than are listed.
var ErrTooLarge = errors.New("the change has too many paths")

// Paths lists, sorted, every path at which a tree differs from any of some others. It fails rather than stop early.
func (r *Repo) Paths(ctx context.Context, root queue.SHA, others []queue.SHA) ([]string, error) {
	d := differ{repo: r, found: map[string]Entry{}}
	for _, other := range others {
		if err := d.walk(ctx, "", []objectID{root, other}); err != nil {
			return nil, err
		}
	}
	if d.seen > maxDiffEntries {
		return nil, ErrTooLarge
	}
	return slices.Sorted(maps.Keys(d.found)), nil
}

// Named finds, by path, what a tree holds under one name in each folder that differs from another tree's.
// With no other tree it looks in every folder.
func (r *Repo) Named(ctx context.Context, name string, root, other queue.SHA) (map[string]Entry, error) {
	found, seen := map[string]Entry{}, 0
	var walk func(dir string, ours, theirs objectID) error
	walk = func(dir string, ours, theirs objectID) error {
		if ours == "" || ours == theirs {
			return nil
		}
		if seen++; seen > maxDiffEntries {
			return ErrTooLarge
		}
		our, err := r.readTree(ctx, ours)
		if err != nil {
			return err
		}
		if entry, ok := our[name]; ok {
			found[path.Join(dir, name)] = entry
		}
		var their tree // read only if needed, since most folders hold no other
		for child, entry := range our {
			if entry.subtree() == "" {
				continue
			}
			if their == nil {
				if their, err = r.readTree(ctx, theirs); err != nil {
					return err
				}
			}
			if err := walk(path.Join(dir, child), entry.ID, their[child].subtree()); err != nil {
				return err
			}
		}
		return nil
	}
	return found, walk("", root, other)
}

// Changes lists the paths at which a tree differs from every one of its parents' trees, with what it holds there.
// It reads no file. It is a guide to what to fetch, and stops early on an absurdly large change.
func (r *Repo) Changes(ctx context.Context, root queue.SHA, parents []queue.SHA) (map[string]Entry, error) {
	d := differ{repo: r, found: map[string]Entry{}}
	if len(parents) == 0 {
		parents = []queue.SHA{""}
	}
	return d.found, d.walk(ctx, "", append([]objectID{root}, parents...))
}

type differ struct {
	repo  *Repo
	found map[string]Entry
	seen  int
}

// walk compares the first of the trees with the rest.
func (d *differ) walk(ctx context.Context, dir string, ids []objectID) error {
	trees := make([]tree, len(ids))
	for i, id := range ids {
		var err error
		if trees[i], err = d.repo.readTree(ctx, id); err != nil {
			return err
		}
	}
	for name := range changedNames(trees[0], trees[1:]) {
		if d.seen++; d.seen > maxDiffEntries {
			return nil
		}
		subtrees := make([]objectID, len(trees))
		folder, leaf := false, false
		for i, t := range trees {
			subtrees[i] = t[name].subtree()
			folder = folder || subtrees[i] != ""
			leaf = leaf || subtrees[i] != t[name].ID
		}
		if leaf {
			d.found[path.Join(dir, name)] = trees[0][name]
		}
		if folder {
			if err := d.walk(ctx, path.Join(dir, name), subtrees); err != nil {
				return err
			}
		}
	}
	return nil
}

func changedNames(t tree, parents []tree) map[string]bool {
	names := map[string]bool{}
	for _, side := range []tree{t, parents[0]} {
	next:
		for name := range side {
			for _, parent := range parents {
				if parent[name] == t[name] {
					continue next
				}
			}
			names[name] = true
		}
	}
	return names
}
