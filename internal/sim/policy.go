package sim

// Settings are the knobs of the baselines. Each reads only its own.
type Settings struct {
	Size      int  `json:"size,omitempty"`      // of a batch
	Forgiving bool `json:"forgiving,omitempty"` // github: the next build's pass clears a failure
	Eager     bool `json:"eager,omitempty"`     // github: a failed build is dropped before it reaches the front
	Ways      int  `json:"ways,omitempty"`      // train: parts of a split; with 2, the second half is deduced
	Reserved  int  `json:"reserved,omitempty"`  // train: slots that it gets before the lane does
	OnTip     bool `json:"on_tip,omitempty"`    // train: lane runs are stacked on it, not on the base
	Overtake  bool `json:"overtake,omitempty"`  // train: a passed lane run lands even if cars must be rebuilt
	Patient   bool `json:"patient,omitempty"`   // train: a failed car stays until those ahead have passed

	Order LaneOrder `json:"order,omitempty"` // train
	Uses
}

// Uses are what the train makes of the signals.
type Uses struct {
	Hints   bool   `json:"hints,omitempty"`   // those that a failure does not point at board again
	Screens int    `json:"screens,omitempty"` // risky ones go through the lane first, up to so many together
	Reruns  Reruns `json:"reruns,omitempty"`
}

// Policy is a way to run a merge queue.
type Policy struct {
	Name     string
	Settings Settings
	actor    func(Settings) actor
	choices  []Settings // that it is tuned over
}

func (p Policy) String() string { return p.Name }

// The names of the policies that others are compared with.
const (
	Planner = "planner"
	Train   = "train"
	Oracle  = "oracle"
)

// Policies lists the five baselines, the planner and the oracle.
func Policies() []Policy {
	var sizes, trains []Settings
	orders := []LaneOrder{"", OldestFirst, LargestFirst}
	for _, size := range []int{1, 2, 3, 4, 6, 8, 12, 16, 24, maxBatch} {
		sizes = append(sizes, Settings{Size: size})
		for _, ways := range []int{2, 3, 8} {
			for reserved := range 3 {
				for flags := range 8 * len(orders) {
					trains = append(trains, Settings{
						Size: size, Ways: ways, Reserved: reserved, Order: orders[flags/8],
						OnTip: flags&1 != 0, Overtake: flags&2 != 0, Patient: flags&4 != 0,
					})
				}
			}
		}
	}
	return []Policy{
		{Name: "k8s-original", actor: func(Settings) actor { return &headAndBatch{size: 5} }},
		{Name: "tide", choices: sizes, actor: newTide},
		{Name: "bors-ng", choices: sizes, actor: func(s Settings) actor { return &bisect{size: s.Size} }},
		{Name: "github", choices: []Settings{{}, {Forgiving: true}, {Eager: true}}, actor: newStack},
		{Name: Train, choices: trains, actor: newTrain},
		{Name: Planner, actor: newPlanner},
		{Name: Oracle, actor: func(Settings) actor { return &oracle{} }},
	}
}
