package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"unicode"

	"github.com/sethvargo/go-githubactions"

	"github.com/submitqueue/submit-queue/internal/github"
)

// connect finds the repository and the credentials: in a runner's environment and the Action's
// inputs or, on a laptop, from the git remote and gh.
func connect(ctx context.Context) (*github.Client, error) {
	o := github.Options{Repository: os.Getenv("GITHUB_REPOSITORY"), APIURL: os.Getenv("GITHUB_API_URL"),
		GraphQLURL: os.Getenv("GITHUB_GRAPHQL_URL"), ServerURL: os.Getenv("GITHUB_SERVER_URL")}
	// A token from the environment goes only to a server that the user named, never to whatever a remote points at.
	named := true
	if o.Repository == "" {
		server, repository, err := fromRemote(ctx)
		if err != nil {
			return nil, usageError(err)
		}
		if o.Repository = repository; o.ServerURL == "" && o.APIURL == "" {
			o.ServerURL, named = server.String(), server.Host == "github.com" || server.Host == os.Getenv("GH_HOST")
		}
	}
	id, key := githubactions.GetInput("app-id"), githubactions.GetInput("private-key")
	maskKey(key)
	maskKey(githubactions.GetInput("signing-key"))
	switch {
	case (id == "") != (key == ""):
		return nil, usageError(errors.New("app-id and private-key go together, and one is empty; is its secret available to this job?"))
	case id != "":
		o.App = &github.App{ID: id, PrivateKey: key, Context: ctx, Minted: maskToken}
	case named:
		o.Token = strings.TrimSpace(cmp.Or(githubactions.GetInput("token"), os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN")))
	}
	if o.App == nil && o.Token == "" {
		if o.Token = tokenFromGH(ctx, o); o.Token == "" {
			return nil, usageError(errors.New("no token: set GITHUB_TOKEN or GH_TOKEN (and GH_HOST, for a server other than github.com), or run `gh auth login`"))
		}
		mask(o.Token)
	}
	if strings.ContainsFunc(o.Token, func(r rune) bool { return r > unicode.MaxASCII || r <= ' ' }) {
		return nil, usageError(errors.New("the token holds a space, a line break or another character that no token has"))
	}
	if o.App == nil {
		mask(gitCredentials(o.Token))
	}
	client, err := github.New(o)
	return client, usageError(err)
}

func fromRemote(ctx context.Context) (server *url.URL, repository string, err error) {
	for _, remote := range []string{"upstream", "origin"} {
		if out, err := exec.CommandContext(ctx, "git", "remote", "get-url", remote).Output(); err == nil {
			if server, repository, ok := parseRemote(strings.TrimSpace(string(out))); ok {
				return server, repository, nil
			}
			return nil, "", fmt.Errorf("the remote %s does not name a GitHub repository; set GITHUB_REPOSITORY to OWNER/NAME", remote)
		}
	}
	return nil, "", errors.New("no repository: set GITHUB_REPOSITORY to OWNER/NAME, or run this in a clone")
}

// parseRemote reads a URL, or scp's git@host:owner/name.
func parseRemote(remote string) (server *url.URL, repository string, ok bool) {
	if !strings.Contains(remote, "://") {
		if host, _, remotely := strings.Cut(remote, ":"); !remotely || strings.Contains(host, "/") {
			return nil, "", false // a folder
		}
		remote = "ssh://" + strings.Replace(remote, ":", "/", 1)
	}
	u, err := url.Parse(remote)
	if err != nil || u.Host == "" {
		return nil, "", false
	}
	server = &url.URL{Scheme: u.Scheme, Host: u.Host}
	if u.Scheme != "http" && u.Scheme != "https" {
		server = &url.URL{Scheme: "https", Host: strings.TrimPrefix(u.Hostname(), "ssh.")}
	}
	repository = strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git")
	return server, repository, strings.Count(repository, "/") == 1
}

func tokenFromGH(ctx context.Context, o github.Options) string {
	server, err := url.Parse(cmp.Or(o.ServerURL, o.APIURL, "https://github.com"))
	if err != nil {
		return ""
	}
	out, _ := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname", strings.TrimPrefix(server.Host, "api.")).Output() // without gh there is no token
	return strings.TrimSpace(string(out))
}
