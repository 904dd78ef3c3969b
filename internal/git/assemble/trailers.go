package assemble

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// maxTrailers keeps a message far below what is read back of a commit.
const maxTrailers = 256 << 10

func checkTrailers(pr queue.PullRequest, message string) *queue.Obstacle {
	if len(stored.FinalBlock(message)) > maxTrailers {
		return cannotBuild(pr, "its commits have more than %d KiB of trailers", maxTrailers>>10)
	}
	return nil
}

// carried lists the trailers that one commit with message needs, to stand for all of commits.
func carried(commits []git.Commit, message string) []string {
	var trailers []string
	for _, c := range commits {
		for _, trailer := range text.CommitTrailers(c.Message) {
			if len(coAuthorsIn(trailer)) == 0 {
				trailers = append(trailers, trailer)
			}
		}
	}
	return append(stored.MissingTrailers(message, trailers), coAuthors(commits, message)...)
}

var coAuthorLine = regexp.MustCompile(`(?im)^co-authored-by[ \t]*:(.*(?:\n[ \t]+\S.*)*)`)

// coAuthorsIn finds the people whom a text credits, even outside its trailers.
func coAuthorsIn(text string) (people []git.Identity) {
	for _, match := range coAuthorLine.FindAllStringSubmatch(text, -1) {
		if person, ok := git.ParseIdentity(match[1]); ok {
			people = append(people, person)
		}
	}
	return people
}

// coAuthors credits everyone who wrote the commits, except the first author and those whom message already ends with.
func coAuthors(commits []git.Commit, message string) (trailers []string) {
	key := func(person git.Identity) string { return strings.ToLower(cmp.Or(person.Email, person.Name)) }
	credited := map[string]bool{key(commits[0].Author.Identity()): true}
	for _, person := range coAuthorsIn(stored.FinalBlock(message)) {
		credited[key(person)] = true
	}
	for _, c := range commits {
		for _, person := range append([]git.Identity{c.Author.Identity()}, coAuthorsIn(c.Message)...) {
			if !credited[key(person)] {
				credited[key(person)] = true
				trailers = append(trailers, text.CommitText("Co-authored-by: "+text.CommitLine(person.String())))
			}
		}
	}
	return trailers
}
