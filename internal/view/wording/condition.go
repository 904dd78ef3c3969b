package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// ConditionText is a condition in words, as the JSON report has it. An obstacle is an unmet one.
type ConditionText struct {
	Kind   string `json:"kind"`
	Met    bool   `json:"met"`
	Fact   string `json:"fact"`
	Advice string `json:"advice,omitempty"`
}

// Conditions words all that must hold for an open pull request to merge. The list is never nil.
func Conditions(v queue.Verdict) []ConditionText {
	all := []ConditionText{}
	if v.State == queue.Merged || v.State == queue.Closed {
		return all
	}
	for _, c := range v.Conditions {
		fact, advice := Condition(v, c)
		switch {
		case repeats(v, c) && !lapsed(v):
			advice = ""
		case c.Kind == queue.HasLabels && !c.Met && lapsed(v): // the advice goes beside the cause
			advice = askForLabels(v, queue.Filter(c.Items, func(label string) bool { return label != string(v.Label) }))
		}
		all = append(all, ConditionText{Kind: string(c.Kind), Met: c.Met, Fact: fact, Advice: advice})
	}
	switch v.State {
	case queue.SetAside:
		fact, advice := Obstacle(v)
		all = append(all, ConditionText{Kind: string(v.Obstacle.Kind), Fact: fact, Advice: advice})
	case queue.Ejected:
		const fact = "It failed its checks and was ejected."
		all = append(all, ConditionText{Kind: string(queue.Ejected), Fact: fact, Advice: afterEjection})
	}
	return all
}

// phrases are the usual words for one kind of condition. A %s stands for the condition's items.
type phrases struct {
	short              string // for a headline, when it is not met
	met, unmet, advice string
}

// conditionPhrases leaves out the words that depend on more than the items. Condition supplies those.
var conditionPhrases = map[queue.ConditionKind]phrases{
	queue.BaseServed: {short: "its base has no queue", met: "It targets %s, which has a queue.",
		unmet:  "It targets %s, which has no queue.",
		advice: "Change its base branch, or ask a maintainer to add that one under `branches` in the queue's config."},
	queue.NotDraft: {short: "draft", met: "It is not a draft.",
		unmet: "It is a draft.", advice: "Mark it ready for review."},
	queue.NotWIP: {short: "work in progress", met: "Its title does not mark it as work in progress.",
		unmet: "Its title marks it as work in progress.", advice: "Take `WIP` out of the title once it is ready."},
	queue.HasLabels:       {short: "label missing"},
	queue.HasAnyLabel:     {short: "label missing"},
	queue.NoBlockLabel:    {short: "held by a label", met: "No label holds it."},
	queue.EnoughApprovals: {short: "needs approval", advice: "Ask someone with write access to review it."},
	queue.NoChangeRequest: {short: "changes requested", met: "Nobody has asked for changes.",
		unmet: "%s asked for changes.", advice: "They can approve it, or the review can be dismissed."},
	queue.ReviewRulesMet: {short: "needs review", met: "Its reviews meet its base branch's rules.",
		unmet:  "GitHub does not count its reviews as enough for its base branch's rules.",
		advice: "The merge box on the pull request says whose review is missing."},
	queue.CodeOwnersAgree: {short: "needs code owners", met: "Its code owners have approved.",
		unmet:  "GitHub does not show it as approved, and its base branch requires the code owners' approval.",
		advice: "Ask the code owners to review it."},
	queue.CodeOwnersClear: {short: "the queue cannot judge its code owners"},
	queue.LastPushApproved: {short: "last push needs approval", met: "Its last push has an approval.",
		unmet:  "Its last push needs the approval of someone other than the person who pushed it.",
		advice: "Ask someone else with write access to review it."},
	queue.TeamApproves: {short: "needs a team's approval"},
	queue.TeamVisible: {short: "the queue cannot see a required team",
		unmet: "It needs a team's approval, and the queue cannot see who is in that team.",
		advice: "An admin can give the queue's token the organization permission `members: read`, " +
			"or take it off the bypass lists of the base branch's rulesets so that GitHub applies the rule."},
	queue.ThreadsResolved:  {short: "unresolved conversations", met: "Its conversations are resolved."},
	queue.HeadChecksPassed: {met: "Its own checks have passed."},
	queue.MilestoneOpen: {short: "held by its milestone", met: "No milestone holds it.",
		unmet:  "Its milestone, %s, may not merge for now.",
		advice: "Wait for the freeze to end, or ask a maintainer for another milestone."},
	queue.OwnersApprove: {short: "needs an owner's approval", met: "An owner has approved each file that it changes."},
	queue.HasReleaseNote: {short: "release note missing", met: "It has a release note, or needs none.",
		unmet:  "Its description has no release note, and %s calls for one.",
		advice: "Add a fenced code block tagged `release-note` that holds the note."},
	queue.MergeTimeCome: {short: "held by Merge-After", advice: "It joins the queue then."},
	queue.DependenciesRead: {short: "Depends-On unclear",
		unmet:  "Its `Depends-On` line names something other than a pull request: %s.",
		advice: "Write `#123`, `owner/repo#123` or the pull request's address, or take it out."},
	queue.DependenciesMet: {short: "its dependencies cannot be met"},
	queue.Consented:       {met: "%s agreed to merge it as it is now."},
}

// Condition says how a condition stands and, if it is not met, what to do. Both are Markdown
// with no markup but code spans, so they read as plain text too.
func Condition(v queue.Verdict, c queue.Condition) (fact, advice string) {
	if c.Met {
		return conditionMet(v, c), ""
	}
	items, usual := text.Codes(c.Items), conditionPhrases[c.Kind]
	fact, advice = strings.Replace(usual.unmet, "%s", items, 1), usual.advice
	present, absent := byPresence(v, c.Items)
	switch c.Kind {
	case queue.HasLabels:
		return sentences(about("It lacks %s.", absent), about(toBeRemoved, present)), askForLabels(v, c.Items)
	case queue.HasAnyLabel:
		either := text.AnyOf(c.Items, func(label string) string { return text.Quote(label, 300) })
		return sentences("It needs the label "+either+".", about(toBeRemoved, present)),
			"Ask a maintainer to add " + text.Agree(len(c.Items), "it.", "one.")
	case queue.NoBlockLabel:
		fact = sentences(about("It is held by %s.", present), about(toBeAdded, absent))
		advice = "Remove " + text.Agree(len(c.Items), "that label", "those labels") + " once it may merge."
		if v.Reviewed && slices.Contains(c.Items, string(queue.HoldLabel)) {
			advice = "Whoever held it, or a reviewer, can comment `/hold cancel`."
		}
	case queue.EnoughApprovals:
		fact = sentences(approvalsNeeded(c, ""), staleApprovals(c.Items))
	case queue.BaseServed:
		if v.Pull.Chain.TooLong {
			return tooLong, shortenChain
		}
		if v.Pull.Stack.Number != 0 && v.Pull.Stack.Trunk != v.Pull.Trunk() {
			advice = "Unstack this pull request on GitHub, and then change its base branch."
		}
	case queue.HeadChecksPassed:
		return ownChecksUnmet(c)
	case queue.MergeTimeCome:
		if c.At.IsZero() {
			return "Its `Merge-After` line cannot be read: " + items + ".", "Correct it, or take it out."
		}
		fact = "Its description holds it until " + Moment(c.At) + "."
	case queue.DependenciesMet:
		return dependenciesUnmet(v)
	case queue.TeamApproves:
		return teamUnmet(c)
	case queue.CodeOwnersAgree:
		if len(c.Owned) > 0 {
			return lackingOwners(c.Owned), advice
		}
	case queue.CodeOwnersClear:
		return unclearOwners(v.Pull.Author, c.Owned)
	case queue.LastPushApproved:
		if len(c.Items) > 0 {
			other := "Or an admin can " + requireOneApproval + "."
			if v.Pull.Base != v.Pull.Trunk() {
				other = "Or wait for GitHub to judge that, once the pull requests below it have merged."
			} else if slices.ContainsFunc(v.Pull.Reviews, func(r queue.Review) bool { return r.Dismissal.Approval }) {
				other = "Or " + items + " can approve it again, so that GitHub judges that."
			}
			return "Only " + items + " has approved its last push, and GitHub may count them as the person " +
				"who pushed it.", sentences(advice, other)
		}
	case queue.ThreadsResolved:
		fact = "It has " + text.Count(c.Have, "unresolved conversation") + "."
		advice = text.Agree(c.Have, "Resolve it.", "Resolve them.")
	case queue.MilestoneOpen:
		if len(c.Items) == 0 {
			return "It has no milestone, and may not merge without one for now.", "A maintainer can set one."
		}
	case queue.OwnersApprove:
		return unapproved(c.Folders)
	case queue.HasReleaseNote:
		if len(c.Items) == 0 {
			return "Its description has no release note.", strings.TrimSuffix(advice, ".") + ", or `NONE`."
		}
	case queue.Consented:
		return consentUnmet(v)
	}
	return cmp.Or(fact, text.Code(c.Kind)+" is not met."), advice
}

func conditionMet(v queue.Verdict, c queue.Condition) string {
	switch c.Kind {
	case queue.HasLabels, queue.HasAnyLabel:
		present, absent := byPresence(v, c.Items)
		return sentences(about("It has %s.", present), about(toBeAdded, absent))
	case queue.NoBlockLabel:
		if v.Reviewed && queue.HoldLabel.In(v.Pull.Labels) {
			return about(toBeRemoved, []string{string(queue.HoldLabel)})
		}
	case queue.EnoughApprovals:
		return "It has " + text.Count(c.Have, "approval") + ", which is enough."
	case queue.MergeTimeCome:
		return "Its `Merge-After` time, " + Moment(c.At) + ", has passed."
	case queue.DependenciesMet:
		return dependenciesMet(v)
	case queue.TeamApproves:
		return "It has " + text.Count(c.Have, "approval") + " from " + text.Codes(c.Items) + "."
	}
	fact := strings.Replace(conditionPhrases[c.Kind].met, "%s", text.Codes(c.Items), 1)
	return cmp.Or(fact, text.Code(c.Kind)+" is met.")
}

// A view that writes nothing judges a pull request as if its commands had been carried out, so a condition
// may go by labels that are yet to be added or removed.
const (
	toBeAdded   = "A command asks for %s, which the next run adds."
	toBeRemoved = "It has %s, which the next run takes off."
)

// byPresence sorts labels by whether the pull request really has them.
func byPresence(v queue.Verdict, labels []string) (present, absent []string) {
	has := func(label string) bool { return queue.Label(label).In(v.Pull.Labels) }
	return queue.Filter(labels, has), slices.DeleteFunc(slices.Clone(labels), has)
}

// about puts labels into a sentence. It gives nothing if there are none.
func about(sentence string, labels []string) string {
	if len(labels) == 0 {
		return ""
	}
	return fmt.Sprintf(sentence, text.Agree(len(labels), "the label ", "the labels ")+text.Codes(labels))
}

func sentences(all ...string) string { return text.Join(" ", all...) }

func askForLabels(v queue.Verdict, missing []string) string {
	var advice, others []string
	for _, label := range missing {
		switch {
		case label == string(v.Label):
			advice = append(advice, askForConsent(v))
		case v.Reviewed && queue.ApprovedLabel.Is(queue.Label(label)):
			advice = append(advice, "Someone with write access can comment `/approve`.")
		default:
			others = append(others, label)
		}
	}
	if len(others) > 0 {
		advice = append(advice, "Ask a maintainer to add "+text.Codes(others)+".")
	}
	return sentences(advice...)
}
