package assemble

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// maxCopies is how many of the newest rebased copies of a head's commits are judged. One speaks for those under it.
const maxCopies = 16

// squashSubject is how GitHub's button ends the subject of a squash.
var squashSubject = regexp.MustCompile(`\(#(\d+)\)\s*$`)

// read notes what a commit with one parent says of where it came from.
func (h *history) read(ctx context.Context, n *node) error {
	if n.identity != "" || len(n.parents) != 1 {
		return nil
	}
	commit, err := h.repo.ReadCommit(ctx, n.sha)
	if err != nil {
		return err
	}
	title, _, _ := strings.Cut(commit.Message, "\n")
	n.identity = string(commit.Author) + "\n" + title
	_, n.landed, n.marked = stored.LandedPull(commit.Message)
	if m := squashSubject.FindStringSubmatch(title); m != nil && !n.marked {
		number, _ := strconv.Atoi(m[1])
		n.squashOf = queue.Number(number)
	}
	return nil
}

// nameSquashed finds the head of the pull request that a commit's subject names.
func (h *history) nameSquashed(ctx context.Context, n *node) error {
	if n.squashOf == 0 {
		return nil
	}
	heads, err := h.pullHeads(ctx)
	if err == nil {
		n.landed, n.squashOf = heads[n.squashOf], 0
	}
	return err
}

// pullHeads gives the heads of all pull requests, as the remote last listed them.
func (h *history) pullHeads(ctx context.Context) (map[queue.Number]queue.SHA, error) {
	if h.pulls != nil {
		return h.pulls, nil
	}
	byHead, err := h.repo.PullHeads(ctx)
	if err != nil {
		return nil, err
	}
	h.pulls = map[queue.Number]queue.SHA{}
	for head, numbers := range byHead {
		for _, n := range numbers {
			h.pulls[n] = head
		}
	}
	return h.pulls, nil
}

// rebased lists, newest first, the commits after a place on the line that look like GitHub's copies of some others.
func (h *history) rebased(ctx context.Context, originals []*node, after int) ([]overlap, error) {
	byIdentity := map[string]*node{}
	for _, n := range originals {
		if err := h.read(ctx, n); err != nil {
			return nil, err
		}
		byIdentity[n.identity] = n
	}
	var found []overlap
	for _, n := range slices.Backward(h.line[after:]) {
		if original := byIdentity[n.identity]; original != nil && n.identity != "" && !n.marked {
			commits, _ := walk([]*node{original}, held)
			if found = append(found, overlap{landing{n, original.sha}, commits}); len(found) == maxCopies {
				break
			}
		}
	}
	return found, nil
}
