package git

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// inherited names all that git gets of our environment: how to run, and how to reach the network.
var inherited = []string{
	"PATH", "GIT_EXEC_PATH", "LD_LIBRARY_PATH", "DEVELOPER_DIR", "TMPDIR",
	"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP",
	"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "GIT_PROXY_SSL_CAINFO",
}

func environment(dir, scheme string) []string {
	env := []string{
		"GIT_DIR=" + dir, "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
		"GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=" + scheme, "LC_ALL=C",
	}
	// Go, which makes the API calls, reads SSL_CERT_*. Not every build of git does.
	for ours, gits := range map[string]string{"SSL_CERT_FILE": "GIT_SSL_CAINFO", "SSL_CERT_DIR": "GIT_SSL_CAPATH"} {
		if value := os.Getenv(ours); value != "" {
			env = append(env, gits+"="+value)
		}
	}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); value != "" && slices.Contains(inherited, strings.ToUpper(name)) {
			env = append(env, entry)
		}
	}
	return env
}

// access is how much of the network a command gets.
type access int

const (
	offline access = iota
	online         // it may call the remote
	lazy           // and may also download the objects that it misses
)

type setting struct{ key, value string }

type command struct {
	args   []string
	access access
	config []setting
	stdin  string
	// workTree is a folder that git takes for the checkout. Without one, the clone is bare.
	workTree string
}

type output struct {
	stdout, stderr string
	code           int
}

// failure is a git command that ran and did not succeed.
type failure struct {
	name string
	output
}

// unauthorized is how git reports a 401, having no one to ask for a password.
const unauthorized = "could not read username"

func (f *failure) Error() string {
	if containsAny(f.stderr, unauthorized) {
		return fmt.Sprintf("git %s: GitHub did not accept the token (HTTP 401)", f.name)
	}
	return fmt.Sprintf("git %s: %s", f.name, cmp.Or(oneLine(f.stderr), fmt.Sprintf("exit status %d", f.code)))
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func (r *Repo) command(ctx context.Context, config []setting, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = r.dir
	// Settings go through the environment, which other users cannot read, because one holds the token.
	cmd.Env = append(slices.Clone(r.env), fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(config)))
	for i, s := range config {
		cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	cmd.WaitDelay = 2 * time.Second
	killChildrenOnCancel(cmd)
	return cmd
}

// git runs a command that needs no network and no input.
func (r *Repo) git(ctx context.Context, args ...string) (output, error) {
	return r.run(ctx, command{args: args})
}

// runRemote runs a command that reads from the remote, and repeats it after a transient failure.
func (r *Repo) runRemote(ctx context.Context, c command) (out output, err error) {
	err = retry(ctx, func() (bool, error) {
		out, err = r.run(ctx, c)
		unknown := c.args[0] == "fetch" && unknownObject.MatchString(out.stderr)
		return transient(err) && !unknown, nameRateLimit(err)
	})
	return out, err
}

// run runs git once. A non-zero exit gives the output and a *failure.
func (r *Repo) run(ctx context.Context, c command) (output, error) {
	config, redactor, err := r.remoteConfig(c.access)
	if err != nil {
		return output{}, err
	}
	var stdout, stderr strings.Builder
	cmd := r.command(ctx, append(config, c.config...), c.args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if c.workTree != "" {
		cmd.Dir, cmd.Env = c.workTree, append(cmd.Env, "GIT_WORK_TREE="+c.workTree)
	}
	if c.stdin != "" {
		cmd.Stdin = strings.NewReader(c.stdin)
	}
	err = cmd.Run()
	out := output{stdout: stdout.String(), stderr: redactor.Replace(stderr.String())}
	var exit *exec.ExitError
	switch {
	case err == nil:
		return out, nil
	case ctx.Err() != nil:
		return output{}, ctx.Err()
	case errors.As(err, &exit):
		out.code = exit.ExitCode()
		if c.args[0] == "push" { // whose report quotes the remote
			out.stdout = redactor.Replace(out.stdout)
		}
		return out, &failure{c.args[0], out}
	}
	return output{}, fmt.Errorf("running git: %w", err)
}

// remoteConfig gives the settings for an access, and what hides the token should the remote echo it.
func (r *Repo) remoteConfig(a access) ([]setting, *strings.Replacer, error) {
	var config []setting
	var secrets []string
	if a >= online {
		config = append(config, setting{"remote.origin.url", r.options.URL})
	}
	if a == lazy {
		config = append(config, setting{"remote.origin.promisor", "true"},
			setting{"remote.origin.partialCloneFilter", "blob:none"})
	}
	if a >= online && r.options.Token != nil {
		token, err := r.options.Token()
		if err != nil {
			return nil, nil, fmt.Errorf("getting a token for git: %w", err)
		}
		if token != "" {
			basic := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
			config = append(config, setting{"http.extraHeader", "Authorization: Basic " + basic})
			secrets = append(secrets, basic, "***")
		}
		// A sandbox's token is a login such as "app", and hiding that would garble "approving review".
		if len(token) >= 12 {
			secrets = append(secrets, token, "***")
		}
	}
	return config, strings.NewReplacer(secrets...), nil
}

// pauses are the waits between the attempts at a network call.
var pauses = []time.Duration{200 * time.Millisecond, time.Second}

// retry repeats an attempt while it fails and asks for another.
func retry(ctx context.Context, attempt func() (again bool, err error)) error {
	for i := 0; ; i++ {
		again, err := attempt()
		if err == nil || !again || i == len(pauses) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pauses[i]):
		}
	}
}

// ErrRateLimited means that the remote turned git away for now.
var ErrRateLimited = errors.New("git met GitHub's rate limit")

// transient reports whether a network call that failed this way may work a moment later.
// A 401 may: the next attempt asks for the token again.
func transient(err error) bool {
	var f *failure
	return errors.As(err, &f) && !containsAny(f.stderr, "returned error: 30", "returned error: 403",
		"returned error: 429", "' not found", "does not appear to be a git repository", "certificate")
}

func nameRateLimit(err error) error {
	if err != nil && containsAny(err.Error(), "returned error: 429", "rate limit") {
		return errors.Join(ErrRateLimited, err)
	}
	return err
}

func containsAny(text string, parts ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
