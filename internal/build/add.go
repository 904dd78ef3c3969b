package build

import (
	"context"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/render"
	"github.com/submitqueue/submit-queue/internal/trial"
)

// wording is what goes into commits without being verified.
type wording struct {
	options render.CommitOptions
	batch   []queue.Number
	at      time.Time
}

// add writes a pull request's commits on top of onto, and returns the last.
func (b *Builder) add(ctx context.Context, o Options, words wording, onto queue.SHA, pr queue.PullRequest) (git.Commit, *queue.Obstacle, error) {
	last, err := b.repo.ReadCommit(ctx, onto)
	if err != nil {
		return git.Commit{}, nil, err
	}
	drafts, obstacle, err := b.step(ctx, o, last, pr)
	if obstacle == nil && err == nil {
		obstacle, err = b.checkConfig(ctx, o, last.Tree, drafts[len(drafts)-1].tree, pr)
	}
	if obstacle != nil || err != nil {
		return git.Commit{}, obstacle, err
	}
	for i, d := range drafts {
		message, err := render.CommitMessage(words.options, pr, words.batch, text(d.sources[0]))
		if err != nil {
			return git.Commit{}, nil, err
		}
		var trailers []string
		if o.method() == queue.Squash {
			trailers = coAuthors(d.sources, message)
		}
		if i == len(drafts)-1 {
			trailers = append(trailers, trial.PullTrailer(pr.Number, pr.Head))
		}
		last, err = b.write(git.Commit{Author: d.author, Commit: queue.Commit{
			Tree: d.tree, Parents: append([]queue.SHA{last.SHA}, d.merges...), Message: trial.Append(message, trailers...), At: words.at,
		}})
		if err != nil {
			return git.Commit{}, nil, err
		}
	}
	return last, nil, nil
}

// maxMessage keeps a copied message far below what is read back of a commit, trailers and all.
const maxMessage = 256 << 10

// text is a commit's message in UTF-8.
func text(c git.Commit) string {
	message := c.Message[:min(len(c.Message), maxMessage)]
	if encoding, err := htmlindex.Get(c.Encoding); err == nil {
		if decoded, err := encoding.NewDecoder().String(message); err == nil {
			return decoded
		}
	}
	return message
}

// maxCoAuthors bounds a squash's message.
const maxCoAuthors = 200

var coAuthorLine = regexp.MustCompile(`(?im)^co-authored-by:(.{1,300})$`)

// coAuthors credits everyone who wrote the commits, except the first author and those whom message already ends with.
func coAuthors(commits []git.Commit, message string) []string {
	named := func(text string) (people []git.Identity) {
		for _, match := range coAuthorLine.FindAllStringSubmatch(text, -1) {
			if person, ok := git.ParseIdentity(match[1]); ok {
				people = append(people, person)
			}
		}
		return people
	}
	credited := map[string]bool{strings.ToLower(commits[0].Author.Identity().Email): true}
	for _, person := range named(trial.FinalBlock(message)) {
		credited[strings.ToLower(person.Email)] = true
	}
	var trailers []string
	for _, c := range commits {
		for _, person := range append([]git.Identity{c.Author.Identity()}, named(text(c))...) {
			line := "Co-authored-by: " + strings.Join(strings.Fields(person.String()), " ")
			if key := strings.ToLower(person.Email); !credited[key] && len(trailers) < maxCoAuthors && coAuthorLine.MatchString(line) {
				credited[key], trailers = true, append(trailers, render.CommitText(line))
			}
		}
	}
	return trailers
}
