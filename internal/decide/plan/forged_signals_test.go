package plan

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Any writer can forge a memo or a hint, and signs are only a guess.
func TestTheQueueRecoversWhateverItsSignalsSay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed, scopes := rapid.Uint64().Draw(t, "seed"), rapid.SampledFrom([]int{0, 1, 5, 64, 70}).Draw(t, "scopes")
		checkRecovery(t, func(s queue.Snapshot) queue.Plan {
			s.Scopes, s.Entries, s.Trials = scopes, slices.Clone(s.Entries), slices.Clone(s.Trials)
			for i, e := range s.Entries {
				rng := rand.New(rand.NewPCG(seed, uint64(e.Pull)))
				s.Entries[i].Signs = queue.Signs(rng.IntN(2) * rng.IntN(1<<queue.SignCount))
				s.Entries[i].Spared = queue.Scopes(rng.Uint64() >> max(0, 64-scopes))
			}
			for i, trial := range s.Trials {
				forgeSignals(&s.Trials[i], rand.New(rand.NewPCG(^seed, uint64(trial.ID))))
			}
			return Decide(s)
		}, 1)
	})
}

func forgeSignals(t *queue.Trial, rng *rand.Rand) {
	hint := queue.Hint{Filter: []string{"", "ci.yml"}[rng.IntN(2)]}
	keys := []string{"convicted", "named", "namednoise", "namedseen", "filtered", "filterednoise", "filteredseen"}
	for i := range queue.SignCount {
		keys = append(keys, "marked"+strconv.Itoa(i), "markedbad"+strconv.Itoa(i))
	}
	for _, m := range t.Members {
		if keys = append(keys, "signs"+strconv.Itoa(int(m.Pull))); rng.IntN(2) == 0 {
			hint.Pulls = append(hint.Pulls, m.Pull)
		}
	}
	if t.State == queue.Failed {
		t.Hint = &hint
	}
	memo, values := queue.Memo{}, []int{math.MinInt, 0, 1, 31, 40, 1000, 999_999, 1_000_000, math.MaxInt}
	maps.Copy(memo, t.Memo)
	for _, key := range keys {
		memo[key], memo["then"+key] = values[rng.IntN(len(values))], values[rng.IntN(len(values))]
	}
	t.Memo = memo
}
