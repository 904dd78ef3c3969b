package assemble

import (
	"context"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// maxLandedHeads is how many of the newest squashed or rebased heads are fetched, to see whether a pull
// request shares some of their commits. An older one counts only if the pull request holds all of it.
const maxLandedHeads = 500

// landing is a commit on the line that is said to have brought a head's change. A squash or a rebase does not
// bring the head's commits. The queue marks its own with a trailer; GitHub's are known by their subject or author.
type landing struct {
	commit *node
	head   queue.SHA
}

// fork is how a head stands to the line.
type fork struct {
	lacked  []*node  // its commits that the line lacks, parents first
	edge    []*node  // where those join the line's history; none if the two are unrelated
	own     []*node  // those of lacked of which the line holds no copy
	undone  []*node  // those of own whose copy was undone, and that a merge would bring back
	removed []string // files that its landed commits added, and that have left the base while the rest stayed
	// copied are the landed heads that share commits with it, and whose change is still there. A plain merge would
	// have made them ancestors, and the merge must treat them so, or it would apply their changes a second time.
	copied   []queue.SHA
	landedAs *node // the commit that brought the head or a copy of it, if any did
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

// landings lists those after a place on the line, newest first. It fetches no commit.
func (h *history) landings(ctx context.Context, after int) ([]landing, error) {
	var found []landing
	for _, n := range slices.Backward(h.line[after:]) {
		if err := h.read(ctx, n); err != nil {
			return nil, err
		}
		if err := h.nameSquashed(ctx, n); err != nil {
			return nil, err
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
	listed := h.pulls
	if err := h.load(ctx, wanted); err != nil {
		return nil, err
	}
	h.pulls = listed // the line has not grown
	for _, head := range wanted {
		h.gone[head] = h.nodes[head] == nil
	}
	return landings, nil
}

// overlap is a landing, and those of its commits that another head holds too.
type overlap struct {
	landing
	commits []*node
}

// overlaps lists, newest first, the landings that copied some of a head's commits.
func (h *history) overlaps(ctx context.Context, head queue.SHA, lacked []*node) ([]overlap, error) {
	landings, err := h.loadLandings(ctx, []queue.SHA{head})
	ours := make(map[*node]bool, len(lacked))
	for _, n := range lacked {
		ours[n] = true
	}
	var found []overlap
	for i, l := range landings {
		landed := h.nodes[l.head]
		if landed == nil || i >= maxLandedHeads && !ours[landed] {
			continue
		}
		theirs, _ := walk([]*node{landed}, held)
		if shared := slices.DeleteFunc(theirs, func(n *node) bool { return !ours[n] }); len(shared) > 0 {
			found = append(found, overlap{l, shared})
		}
	}
	return found, err
}

// fork relates a loaded head to the line.
func (b *Builder) fork(ctx context.Context, head queue.SHA) (fork, error) {
	h := b.history
	tip := h.nodes[head]
	if held(tip) {
		return fork{edge: []*node{tip}, landedAs: h.line[tip.entry-1]}, nil
	}
	var f fork
	f.lacked, f.edge = walk([]*node{tip}, held)
	overlaps, err := h.overlaps(ctx, head, f.lacked)
	if err != nil {
		return fork{}, err
	}
	oldest, newest := h.span(f.edge)
	rebased, err := h.rebased(ctx, f.lacked, oldest)
	if err != nil {
		return fork{}, err
	}
	marked := slices.DeleteFunc(slices.Clone(overlaps), func(o overlap) bool { return !o.commit.marked })
	unmarked := append(slices.DeleteFunc(overlaps, func(o overlap) bool { return o.commit.marked }), rebased...)
	slices.SortStableFunc(unmarked, func(a, b overlap) int { return b.commit.entry - a.commit.entry })

	copied, undone, judged := map[*node]bool{}, map[*node]bool{}, map[*node]bool{}
	judge := func(o overlap, older []overlap) (copyState, error) {
		// A head that has since merged the copy from the base needs no help, and brings what it held then.
		at, merged := len(h.line), o.commit.entry <= newest
		if merged {
			at = newest
		}
		state, removed, err := b.copyState(ctx, o.landing, older, at)
		// Asking for the very same head again is asking for all of it.
		if again := o.head == head && state == reverted; !merged && !again {
			f.removed = append(f.removed, removed...)
		}
		for _, n := range o.commits {
			judged[n] = judged[n] || state != neverLanded
			undone[n] = undone[n] || state == reverted && !merged
		}
		return state, err
	}
	for i, o := range marked {
		// The upper pull request of a stack may change what the lower one brought, so the newer landing speaks for both.
		state := present
		if slices.ContainsFunc(o.commits, func(n *node) bool { return !copied[n] }) {
			if state, err = judge(o, marked[i+1:]); err != nil {
				return fork{}, err
			}
			if state == present && o.commit.entry > newest {
				f.copied = append(f.copied, o.head)
			}
		}
		for _, n := range o.commits {
			copied[n] = copied[n] || state == present
		}
		if o.head == head && state != neverLanded && f.landedAs == nil {
			f.landedAs = o.commit
		}
	}
	// An unmarked copy may be a mere cherry-pick, so it can hold a merge back but never changes its result.
	for i, o := range unmarked {
		if slices.ContainsFunc(o.commits, func(n *node) bool { return !judged[n] }) {
			if _, err := judge(o, unmarked[i+1:]); err != nil {
				return fork{}, err
			}
		}
	}
	f.own = slices.DeleteFunc(slices.Clone(f.lacked), func(n *node) bool { return copied[n] })
	f.undone = slices.DeleteFunc(slices.Clone(f.own), func(n *node) bool { return !undone[n] })
	return f, nil
}
