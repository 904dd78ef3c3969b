package cli

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"slices"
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
		return nil, usagef("app-id and private-key go together, and one is empty; is its secret available to this job?")
	case id != "":
		o.App = &github.App{ID: id, PrivateKey: key, Context: ctx, Minted: maskToken}
	case named:
		given := cmp.Or(githubactions.GetInput("token"), os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN"))
		o.Token = strings.TrimSpace(given)
	}
	if o.App == nil && o.Token == "" {
		if o.Token = tokenFromGH(ctx, o); o.Token == "" {
			return nil, usagef("no token: set GITHUB_TOKEN or GH_TOKEN " +
				"(and GH_HOST, for a server other than github.com), or run `gh auth login`")
		}
		mask(o.Token)
	}
	if strings.ContainsFunc(o.Token, func(r rune) bool { return r > unicode.MaxASCII || r <= ' ' }) {
		return nil, usagef("the token holds a space, a line break or another character that no token has")
	}
	if o.App == nil {
		mask(gitCredentials(o.Token))
	}
	client, err := github.New(o)
	return client, usageError(err)
}

func fromRemote(ctx context.Context) (server *url.URL, repository string, err error) {
	for _, remote := range []string{"upstream", "origin"} {
		if address := output(ctx, "git", "remote", "get-url", remote); address != "" {
			if server, repository, ok := parseRemote(address); ok {
				return server, repository, nil
			}
			return nil, "", fmt.Errorf("the remote %s does not name a GitHub repository; "+
				"set GITHUB_REPOSITORY to OWNER/NAME", remote)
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
	return output(ctx, "gh", "auth", "token", "--hostname", strings.TrimPrefix(server.Host, "api."))
}

// output is what a program prints, which is nothing if it has no answer or is not installed.
func output(ctx context.Context, program string, args ...string) string {
	out, _ := exec.CommandContext(ctx, program, args...).Output()
	return strings.TrimSpace(string(out))
}

// mask has a runner hide a secret in the job's logs. A runner obeys commands on both streams, and stdout may be JSON.
func mask(secret string) {
	if inAction() {
		githubactions.New(githubactions.WithWriter(os.Stderr)).AddMask(secret)
	}
}

// maskToken hides a token that the runner has never seen.
func maskToken(token string) {
	mask(token)
	mask(gitCredentials(token))
}

// gitCredentials is a token as git sends it.
func gitCredentials(token string) string {
	return base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
}

// maskKey hides the lines of a key that was stored on one. A runner matches only the lines that it was given.
func maskKey(key string) {
	given := strings.Fields(key)
	for line := range strings.Lines(github.PEM(key)) {
		if line = strings.TrimSpace(line); line != "" && !strings.Contains(line, "-----") &&
			!slices.Contains(given, line) {
			mask(line)
		}
	}
}
