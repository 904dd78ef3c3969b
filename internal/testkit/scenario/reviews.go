package scenario

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

func init() {
	define("dismiss", "[-as USER] PR USER", dismiss)
	define("resolve", "[-as USER] PR", resolveThreads)
}

func dismiss(c *Call) {
	user := c.As(actors.Owner)
	args := c.Args(2, 2)
	path := fmt.Sprintf("pulls/%d/reviews", c.Number(args[0]))
	var reviews []struct {
		ID   int64
		User struct{ Login string }
	}
	c.Check(c.Call(*user, http.MethodGet, path+"?per_page=100", nil, &reviews))
	for _, r := range slices.Backward(reviews) {
		if r.User.Login == args[1] {
			path = fmt.Sprintf("%s/%d/dismissals", path, r.ID)
			c.Check(c.Call(*user, http.MethodPut, path, actors.Object{"message": "Dismissed."}, nil))
			c.Advance(actors.Moment)
			return
		}
	}
	c.Fail("%s has not reviewed %s", args[1], args[0])
}

func resolveThreads(c *Call) {
	user := c.As(actors.Reviewer)
	pull := must(c.Pull(c.Number(c.Args(1, 1)[0])))
	var answer struct {
		Errors []struct{ Message string }
		Data   struct {
			Node struct {
				ReviewThreads struct{ Nodes []struct{ ID string } }
			}
		}
	}
	ask := func(query, id string) {
		c.Check(c.Call(*user, http.MethodPost, "/graphql", actors.Object{"query": fmt.Sprintf(query, id)}, &answer))
		if len(answer.Errors) > 0 {
			c.Fail("%s", answer.Errors[0].Message)
		}
	}
	ask("{ node(id: %q) { ... on PullRequest { reviewThreads(first: 100) { nodes { id } } } } }", pull.NodeID)
	for _, thread := range answer.Data.Node.ReviewThreads.Nodes {
		ask("mutation { resolveReviewThread(input: {threadId: %q}) { clientMutationId } }", thread.ID)
	}
	c.Advance(actors.Moment)
}
