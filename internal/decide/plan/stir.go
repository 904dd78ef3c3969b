package plan

// sweeps is how often stir redraws every suspect.
const sweeps = 10

// stir mends worlds that were drawn from too few stories, in which a culprit may be bad nowhere and so
// spoil batch after batch. It is Gibbs sampling in all the worlds at once: each suspect is drawn anew,
// given the others, and is the likelier to be bad the more failures nobody else explains.
func stir(suspects []*pull, flaky float64) {
	for sweep := 1; sweep <= sweeps; sweep++ {
		for _, p := range suspects {
			// atLeast[k] is where more than k of its failures have no other culprit.
			var atLeast [4]worlds
			for _, t := range p.failures {
				unexplained := everywhere
				for _, mate := range t.pending {
					if mate != p {
						unexplained.drop(&mate.bad)
					}
				}
				for k := len(atLeast) - 1; k > 0; k-- {
					more := atLeast[k-1]
					more.keep(&unexplained)
					atLeast[k].add(&more)
				}
				atLeast[0].add(&unexplained)
			}
			// Coins of one key are nested, so each likelier one only adds worlds.
			key, odds := uint64(p.Pull)+uint64(sweep)<<32, p.odds
			p.bad = coin(key, odds/(1+odds))
			for k := range min(len(atLeast), len(p.failures)) {
				odds /= flaky
				bad := coin(key, odds/(1+odds))
				bad.keep(&atLeast[k])
				p.bad.add(&bad)
			}
		}
	}
}
