package build

import (
	"context"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/trial"
)

// maxLandedHeads is how many of the newest squashed or rebased heads are fetched, to see whether a pull
// request shares some of their commits. An older one counts only if the pull request holds all of it.
const maxLandedHeads = 500

// landing is a squash or a rebase on the line: it brought a head's change, but not its commits.
type landing struct {
	commit *node
	head   queue.SHA
}

// fork is how a head stands to the line.
type fork struct {
	lacked []*node // its commits that the line lacks, parents first
	edge   []*node // where those join the line's history; none if the two are unrelated
	own    []*node // those of lacked that no landing has copied
	// copied are the landed heads that share commits with it. A plain merge would have made them
	// ancestors, and the merge must treat them so, or it would apply their changes a second time.
	copied   []queue.SHA
	landedAs queue.SHA // the commit that brought the head or a copy of it, if any did
}

// span gives the oldest and the newest place at which the ancestry of an edge meets the line.
func (h *history) span(edge []*node) (oldest, newest int) {
	oldest = len(h.line)
	_, met := walk(edge, h.onLine)
	for _, n := range met {
		oldest, newest = min(oldest, n.entry), max(newest, n.entry)
	}
	return oldest, newest
}

// landings lists those after a place on the line, newest first. It fetches nothing.
func (h *history) landings(ctx context.Context, after int) ([]landing, error) {
	var found []landing
	for _, n := range slices.Backward(h.line[after:]) {
		if !n.read && len(n.parents) == 1 {
			commit, err := h.repo.ReadCommit(ctx, n.sha)
			if err != nil {
				return nil, err
			}
			_, n.landed, _ = trial.LandedPull(commit.Message)
			n.read = true
		}
		if n.landed != "" {
			found = append(found, landing{n, n.landed})
		}
	}
	return found, nil
}

// loadLandings fetches, all at once, the landed heads that any of these heads could share commits with.
func (h *history) loadLandings(ctx context.Context, heads []queue.SHA) ([]landing, error) {
	var starts []*node
	for _, head := range heads {
		if n := h.nodes[head]; n != nil && !held(n) {
			starts = append(starts, n)
		}
	}
	_, edge := walk(starts, held)
	oldest, _ := h.span(edge)
	landings, err := h.landings(ctx, oldest)
	if err != nil {
		return nil, err
	}
	var wanted []queue.SHA
	for _, l := range landings[:min(len(landings), maxLandedHeads)] {
		if !h.gone[l.head] {
			wanted = append(wanted, l.head)
		}
	}
	if err := h.load(ctx, wanted); err != nil {
		return nil, err
	}
	for _, head := range wanted {
		h.gone[head] = h.nodes[head] == nil
	}
	return landings, nil
}

// fork relates a loaded head to the line.
func (b *Builder) fork(ctx context.Context, head queue.SHA) (fork, error) {
	h := b.history
	tip := h.nodes[head]
	if held(tip) {
		return fork{edge: []*node{tip}, landedAs: h.line[tip.entry-1].sha}, nil
	}
	landings, err := h.loadLandings(ctx, []queue.SHA{head})
	if err != nil {
		return fork{}, err
	}
	var f fork
	f.lacked, f.edge = walk([]*node{tip}, held)
	_, newest := h.span(f.edge)
	isCopied := make(map[*node]bool, len(f.lacked)) // holds a key for each of lacked
	for _, n := range f.lacked {
		isCopied[n] = false
	}
	for i, l := range landings {
		landed := h.nodes[l.head]
		if _, whole := isCopied[landed]; landed == nil || i >= maxLandedHeads && !whole {
			continue
		}
		theirs, _ := walk([]*node{landed}, held)
		shares := false
		for _, n := range theirs {
			if _, ours := isCopied[n]; ours {
				isCopied[n], shares = true, true
			}
		}
		// A head that has since merged the copy from the base needs no help.
		if shares && l.commit.entry > newest {
			f.copied = append(f.copied, l.head)
		}
		if landed == tip {
			f.landedAs = l.commit.sha
		}
	}
	f.own = slices.DeleteFunc(slices.Clone(f.lacked), func(n *node) bool { return isCopied[n] })
	return f, nil
}
