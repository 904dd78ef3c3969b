package doctor

import "github.com/submitqueue/submit-queue/internal/actions"

// reuse says whether pull requests get the CI that trials get, where the config counts on that.
func (b *baseExam) reuse() {
	if s := b.coverageIf(actions.Maybe); b.ReusePRRuns && len(s.Required) > 0 {
		if why := s.Unlike(b.Files); why != "" {
			b.warn(b.onBase(b.ConfigName), "`reuse-pr-runs` is on, but a pull request's run may not stand for a "+
				"trial: %s. One that needs that check gets a trial as usual.", why).
				fix("Give pull requests and trials the same CI, or remove `reuse-pr-runs`.")
		}
	}
}
