package github

import (
	"strings"
	"testing"
)

func TestOnlyWhatTheServerLacksIsLeftOut(t *testing.T) {
	query := "{ number " + optional + "stack { number }" + optional + " " + optional + "... on ConnectedEvent { createdAt }" +
		optional + " ref(qualifiedName: " + literal("stack"+optional) + ") }"
	for message, gone := range map[string]string{
		"Field 'stack' doesn't exist on type 'PullRequest'":                "stack { number }",
		"No such type ConnectedEvent, so it can't be a fragment condition": "... on ConnectedEvent { createdAt }",
		"Field 'createdAt' doesn't exist on type 'ConnectedEvent'":         "",
		"Field 'number' doesn't exist on type 'PullRequest'":               "",
		"Something went wrong while executing your query.":                 "",
	} {
		lacks := lacking{}
		before, asked := lacks.without(query)
		again := lacks.learn(asked, []graphqlError{{Message: message}})
		after, asked := lacks.without(query)
		if again != (gone != "") || after != strings.Replace(before, gone, "", 1) || strings.Contains(after, optional) {
			t.Errorf("%s: sends again: %v, as %q", message, again, after)
		}
		if lacks.learn(asked, []graphqlError{{Message: message}}) {
			t.Errorf("%s: would be sent a third time", message)
		}
	}
}

func TestATimelineAsksForNoItemThatTheServerLacks(t *testing.T) {
	query := timelineItems(1, consentItems)
	before, asked := lacking{}.without(query)
	want := strings.NewReplacer("ADDED_TO_STACK_EVENT ", "", "... on AddedToStackEvent { createdAt }", "",
		"REMOVED_FROM_STACK_EVENT ", "", "... on RemovedFromStackEvent { createdAt }", "").Replace(before)
	for _, errs := range [][]graphqlError{
		{{Message: "Argument 'itemTypes' on Field 'timelineItems' has an invalid value ([" + consentItems.types + "])."}},
		{
			{Message: "No such type AddedToStackEvent, so it can't be a fragment condition"},
			{Message: "No such type RemovedFromStackEvent, so it can't be a fragment condition"},
		},
	} {
		lacks := lacking{}
		lacks.learn(asked, errs)
		if after, _ := lacks.without(query); after != want || after == before {
			t.Errorf("after %q, it asks for %s", errs[0].Message, after)
		}
	}
}
