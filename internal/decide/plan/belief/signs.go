package belief

import (
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// The signs' keys in a memo, each followed by a number. They are a stored format, like the rates'.
const (
	keySigns     = "signs"     // of the member with that number, since it may be gone when its fate is known
	keyMarked    = "marked"    // share of pull requests with the sign in that place, per million
	keyMarkedBad = "markedbad" // and of the bad ones
	keyConvicted = "convicted" // culprits behind those, up to maxConvicted; it has no number
)

const (
	maxConvicted = 40
	// liftWeight is how many culprits a sign's assumed strength is worth.
	liftWeight = 3
	// rareSign is the least share that a sign is taken to have, for what it says of a pull request that shows it.
	rareSign = 0.02
	// standsOut is the factor from which signs set a pull request apart from the others that are untested.
	standsOut = 1.4
	// damning is the factor from which a red run of its own keeps it out of their batch.
	damning = 3
	maxOdds = 4
)

// assumedLift is how much more often a sign is taken to be seen on a bad pull request, until ejections say otherwise.
func assumedLift(sign queue.Signs) float64 {
	switch sign {
	case queue.OwnRunRed:
		return 40
	case queue.EjectedBefore:
		return 4
	}
	return 2
}

// signRates are how often each sign has been seen.
type signRates struct {
	marked, markedBad [queue.SignCount]float64
	convicted         int
}

func numbered(key string, n int) string { return key + strconv.Itoa(n) }

func recallSigns(m memo) (r signRates) {
	for i := range queue.SignCount {
		r.marked[i], r.markedBad[i] = m.share(markedKeys[i][0]), m.share(markedKeys[i][1])
	}
	r.convicted = int(m.read(keyConvicted, maxConvicted))
	return r
}

var markedKeys = func() (keys [queue.SignCount][2]string) {
	for i := range keys {
		keys[i] = [2]string{numbered(keyMarked, i), numbered(keyMarkedBad, i)}
	}
	return keys
}()

func (r *signRates) write(m queue.Memo) {
	for i := range queue.SignCount {
		if marked := int(r.marked[i] * million); marked >= million/1000 {
			m[markedKeys[i][0]], m[markedKeys[i][1]] = marked, int(r.markedBad[i]*million)
			m[keyConvicted] = r.convicted
		}
	}
}

// observe takes a pull request whose fate is known, as one of so many.
func (r *signRates) observe(signs queue.Signs, bad bool, seen int) {
	if bad {
		r.convicted = min(r.convicted+1, maxConvicted)
	}
	for i := range queue.SignCount {
		shown := float64(signs >> i & 1)
		if r.marked[i] += (shown - r.marked[i]) / float64(seen+10); bad {
			r.markedBad[i] += (shown - r.markedBad[i]) / float64(r.convicted)
		}
	}
}

// lift is the factor by which a pull request's signs, and those that it lacks, change its odds of being bad.
func (r *signRates) lift(signs queue.Signs) float64 {
	lift := 1.0
	for i := range queue.SignCount {
		sign, share := queue.Signs(1)<<i, min(r.marked[i], 0.95)
		if signs&sign != 0 {
			share = max(share, rareSign)
		} else if share == 0 {
			continue
		}
		assumed := assumedLift(sign) * share / (1 - share + assumedLift(sign)*share)
		n := float64(r.convicted)
		ofBad := (r.markedBad[i]*n + assumed*liftWeight) / (n + liftWeight)
		if signs&sign != 0 {
			lift *= max(ofBad/share, 1)
		} else {
			lift *= min((1-ofBad)/(1-share), 1)
		}
	}
	return lift
}

// signsOf is what a trial's memo says of a member.
func (t *Trial) signsOf(n queue.Number) queue.Signs {
	if t.signs == nil {
		t.signs = map[queue.Number]queue.Signs{}
		for key := range t.Memo {
			if digits, found := strings.CutPrefix(key, keySigns); found {
				member, _ := strconv.Atoi(digits) // no pull request is 0
				t.signs[queue.Number(member)] = queue.Signs(memo(t.Memo).read(key, 1<<queue.SignCount-1))
			}
		}
	}
	return t.signs[n]
}

// noteSigns has a new trial's memo remember its members' signs.
func noteSigns(m queue.Memo, members []*Pull) {
	for _, p := range members {
		if p.signs != 0 {
			m[numbered(keySigns, int(p.Pull))] = int(p.signs)
		}
	}
}
