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
	NK
)

var Names = []string{"kAging", "kLearn", "kLearnCap", "kConvict", "kFloor", "kDrop", "kPreempt", "kLead", "kHold", "kInsure", "kLearnPow", "kSpare", "kStale", "kStuck", "kSlotPow", "kGuiltAge", "kNear", "kBadAdd", "kFloorPow", "kAgingSlot", "kAgeCap", "kConvictSlot"}
var K = [NK]float64{0.18, 0.194, 13.2, 0.631, 0.659, 0.079, 1.09, 0.142, 0.774, 0.681, 0.848, 0.23, 1.68, 0.295, 1.35, 0.0858, 0.261, 0.00242, 1.15, 1.4, 12, 1}
