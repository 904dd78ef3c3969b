package plan

const (
	kAging = iota
	kLearn
	kLearnCap
	kConvict
	kFloor
	kDrop
	kPreempt
	kLead
	kHold
	kInsure
	kLearnPow
	kSpare
	kStale
	kStuck
	kSlotPow
	kGuiltAge
	kNear
	kBadAdd
	kFloorPow
	kAgingSlot
	kAgeCap
	kConvictSlot
	kPriorBad
	kPriorFlaky
	kPriorWeight
	NK
)

var Names = []string{"kAging", "kLearn", "kLearnCap", "kConvict", "kFloor", "kDrop", "kPreempt", "kLead", "kHold", "kInsure", "kLearnPow", "kSpare", "kStale", "kStuck", "kSlotPow", "kGuiltAge", "kNear", "kBadAdd", "kFloorPow", "kAgingSlot", "kAgeCap", "kConvictSlot", "kPriorBad", "kPriorFlaky", "kPriorWeight"}
var K = [NK]float64{0.192, 0.158, 13.7, 0.537, 0.613, 0.0906, 1.23, 0.148, 0.862, 0.521, 0.893, 0.3, 1.66, 0.205, 1.26, 0.0666, 0.349, 0.00188, 1.21, 1.66, 13.1, 0.832, 0.03, 0.05, 25}
