package assemble_test

import (
	"fmt"
	"testing"

	"github.com/submitqueue/submit-queue/internal/decide/guard"
	"github.com/submitqueue/submit-queue/internal/queue"
)

func TestOwnersAreGuardedInEveryFolderAndCombination(t *testing.T) {
	eachMethod(t, func(t *testing.T, w *world) {
		w.configure(w.options.Method, guard.Rules{Owners: true})
		w.pushToBase(files{
			"OWNERS": "approvers: [ann]\n", "far/off/OWNERS": "approvers: [team]\n", "old/OWNERS": "[\n",
			"x/OWNERS":       "{}\n",
			"OWNERS_ALIASES": "aliases: {team: [tom], spare: [sam]}\n",
		})
		uses := w.open(w.base, files{"new/OWNERS": "approvers: [spare]\n"})
		drops := w.open(w.base, files{"OWNERS_ALIASES": "aliases: {team: [tom]}\n"})
		deletes := w.open(w.base, files{"OWNERS_ALIASES": ""})
		links := w.open(w.link(w.base, "src/OWNERS", "../OWNERS"))
		nests := w.open(w.base, files{"x/OWNERS": "", "x/OWNERS/list": "x\n"})
		repairs := w.open(w.base, files{"old/OWNERS": "still: [\n"}, files{"old/OWNERS": "approvers: [olga]\n"})
		var got []string
		for _, o := range w.build(nil, uses, drops, deletes, links, nests, repairs).Obstacles {
			got = append(got, fmt.Sprint(o.Pull, o.Kind, o.Files, o.With))
		}
		w.equal("obstacles", got, []string{
			fmt.Sprint(drops.Number, queue.ConflictsWithMates, "[new/OWNERS] [#1]"),
			fmt.Sprint(deletes.Number, queue.BreaksConfig, "[far/off/OWNERS] []"),
			fmt.Sprint(links.Number, queue.BreaksConfig, "[src/OWNERS] []"),
			fmt.Sprint(nests.Number, queue.BreaksConfig, "[x/OWNERS] []"),
		})

		plain := w.open(w.base, files{"far/off/code": "x\n"})
		fetches := w.serve()
		for want, pr := range map[int64]queue.PullRequest{3: plain, 4: repairs} {
			w.restart()
			fetches.Store(0)
			w.start(nil, pr)
			w.equal("fetches", fetches.Load(), want)
		}
	})
}
