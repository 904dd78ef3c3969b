package wording

import (
	"cmp"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// Denial answers a command that will not be carried out.
func Denial(o queue.Command, v queue.Verdict) string {
	if o.Denial == queue.TakenAsCancel {
		return text.Mention(o.By) + takenAsCancel(command.Name(o.Arg))
	}
	if o.Denial == queue.Unclear && o.Word() == string(command.Hold) {
		return text.Mention(o.By) + "No hold was lifted: that takes `/hold cancel` on a line of its own. " +
			"With more words after it, it counts as `/hold`."
	}
	why := cmp.Or(workflowReason(o, v), reason(o, v))
	return text.Mention(o.By) + text.Code("/"+o.Word()) + " was not carried out: " + why
}

func takenAsCancel(stop command.Name) string {
	typed := "/" + string(stop)
	if stop != command.Hold {
		typed += " cancel"
	}
	return text.Code(typed) + " counts as `/cancel` here, since `chat-commands` is off. " +
		"A later `/merge` from someone with write access, or the queue's label, overrides it. " +
		"To keep this from merging whoever asks, make it a draft."
}

func reason(o queue.Command, v queue.Verdict) (why string) {
	pr := v.Pull
	name, head := text.Code("/"+o.Word()), text.Code(pr.Head.Short())
	switch o.Denial {
	case queue.NotAllowed:
		why = "only someone with write access to this repository, or a bot in `trusted-bots`, can use it."
	case queue.WasEdited:
		why = "the " + cmp.Or(string(o.In), "comment") + " was edited, and an edited comment grants nothing. Post it as a new comment."
	case queue.Unclear:
		why = "the queue cannot be sure that it was meant. Put " + name + " on a line of its own, with no markup."
	case queue.BadArgument:
		why = text.Code(text.Cut(o.Arg, 80)) + " is not a commit id. Put " + name + " on a line of its own, or follow it with at least 7 characters of the head's id."
	case queue.OtherHead:
		why = "it names " + text.Code(o.Arg) + ", and the head is now " + head + "."
	case queue.HeadMoved:
		why = "the queue cannot show that it came after the head, " + head + ", was pushed for this base. Look at that commit, then comment " + name + " again."
	case queue.BaseNotServed:
		why = text.Code(string(pr.Base)) + " has no queue. Change the base, or add it under `branches` in the config."
	case queue.NotInQueue:
		why = "this pull request is not in the queue. " + askForConsent(v)
	}
	return why
}
