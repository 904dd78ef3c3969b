//go:build unix

package cli

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// traces gathers what a run could leak into: its output, its files, and git's arguments and config.
type traces struct {
	scratch, shims string
	text           strings.Builder
}

func newTraces(t *testing.T) *traces {
	tr := &traces{scratch: t.TempDir(), shims: t.TempDir()}
	// Git's environment may hold the token, but never a key.
	shim := fmt.Sprintf("#!/bin/sh\n{ echo git \"$@\"; cat \"$GIT_DIR/config\"; env | grep -v GIT_CONFIG_VALUE; } >>%q\nexec %q \"$@\"\n",
		filepath.Join(tr.scratch, "git.log"), sure(exec.LookPath("git")))
	if err := os.WriteFile(filepath.Join(tr.shims, "git"), []byte(shim), 0o700); err != nil {
		t.Fatal(err)
	}
	return tr
}

func (tr *traces) all(t *testing.T) string {
	err := filepath.WalkDir(tr.scratch, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			tr.text.Write(sure(os.ReadFile(path)))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return tr.text.String()
}

// watched is a hub behind a front that keeps whatever a run presents as a credential: the App's assertions, the
// tokens that they buy, and git's form of those.
type watched struct {
	*sandboxtest.Hub
	*traces
	appKey    string
	front     string
	presented sync.Map
}

func watch(t *testing.T) *watched {
	hub := queued(t, sandboxtest.Files{config.Path: "checks: ci"}, sandboxtest.Files{"a": "a"})
	key := sure(rsa.GenerateKey(rand.Reader, 2048))
	hub.Must("owner", "POST /_sandbox/app", `{"public_key": %q}`,
		pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: sure(x509.MarshalPKIXPublicKey(&key.PublicKey))}))
	w := &watched{Hub: hub, traces: newTraces(t)}
	w.appKey = string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
	upstream := httputil.NewSingleHostReverseProxy(sure(url.Parse(hub.URLs().Server)))
	front := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if _, credential, ok := strings.Cut(r.Header.Get("Authorization"), " "); ok {
			w.presented.Store(credential, true)
		}
		upstream.ServeHTTP(out, r)
	}))
	t.Cleanup(front.Close)
	w.front = front.URL
	return w
}

// credentials lists what has been presented since the last call.
func (w *watched) credentials() (all []string) {
	for credential := range w.presented.Range {
		all = append(all, credential.(string))
	}
	w.presented.Clear()
	return all
}

var maskCommand = regexp.MustCompile(`(?m)^::add-mask::(.*)\n`)

// run runs the program in a runner, as the App unless env says otherwise. All but the masks goes to the traces.
func (w *watched) run(t *testing.T, wantExit int, args string, env ...string) (stdout string, masked []string) {
	t.Helper()
	cmd := program(t, w.Hub, w.scratch, strings.Fields(args)...)
	cmd.Env = append(cmd.Env, "PATH="+w.shims+":"+os.Getenv("PATH"), "GITHUB_ACTIONS=true", "INPUT_WAIT=0",
		"GITHUB_SERVER_URL="+w.front, "GITHUB_API_URL="+strings.Replace(w.URLs().API, w.URLs().Server, w.front, 1),
		"GITHUB_OUTPUT="+filepath.Join(w.scratch, "output"), "GITHUB_STEP_SUMMARY="+filepath.Join(w.scratch, "summary"),
		"INPUT_APP-ID=1", "INPUT_PRIVATE-KEY="+w.appKey)
	cmd.Env = append(cmd.Env, env...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, _ := cmd.Output()
	if cmd.ProcessState.ExitCode() != wantExit {
		t.Fatalf("%v:\n%s%s", cmd.ProcessState, out, &stderr)
	}
	for _, command := range maskCommand.FindAllStringSubmatch(stderr.String(), -1) {
		masked = append(masked, command[1])
	}
	w.text.WriteString(string(out) + maskCommand.ReplaceAllString(stderr.String(), ""))
	return string(out), masked
}

func (w *watched) refuseTokens(t *testing.T, times int) {
	if err := w.AddFault(sandbox.Fault{Effect: sandbox.BadCredentials, Kind: sandbox.KindGraphQL,
		Times: times}); err != nil {
		t.Fatal(err)
	}
}

func TestSecretsLeaveNoTrace(t *testing.T) {
	w := watch(t)
	seed := []byte(strings.Repeat("k", 32))
	signingPEM := string(pem.EncodeToMemory(sure(ssh.MarshalPrivateKey(ed25519.NewKeyFromSeed(seed), ""))))
	var masks []string
	run := func(wantExit int, inputs ...string) {
		t.Helper()
		_, masked := w.run(t, wantExit, "action", append([]string{"INPUT_SIGNING-KEY=" + signingPEM}, inputs...)...)
		masks = append(masks, masked...)
	}
	run(exitUsage, "INPUT_PRIVATE-KEY="+w.appKey[:len(w.appKey)/2])
	run(exitUsage, "INPUT_SIGNING-KEY="+signingPEM[:len(signingPEM)/2])
	w.refuseTokens(t, 2)
	run(exitFailed)
	run(exitOK)
	tip := w.Must("owner", "GET git/ref/heads/submit-queue/main/1", "").Get("object.sha")
	w.Must("owner", "POST statuses/"+tip, `{"context": "ci", "state": "success"}`)
	run(exitOK)
	run(exitFailed, "INPUT_COMMAND=doctor")
	run(exitOK, "INPUT_COMMAND=report", "INPUT_OUT=site")

	all := w.all(t) + w.Must("owner", "GET issues/1/comments", "").Body + w.MustGit(w.Dir, "owner", "log", "--all")
	if !strings.Contains(all, "landed #1") || !strings.Contains(all, "git push") && !strings.Contains(all, " push ") {
		t.Fatalf("the traces miss the landing:\n%s", all)
	}
	secrets := []string{strings.Split(w.appKey, "\n")[2], strings.Split(signingPEM, "\n")[2]}
	if slices.ContainsFunc(secrets, func(line string) bool { return slices.Contains(masks, line) }) {
		t.Error("a line of a key was printed, though the runner knows it already")
	}
	for _, credential := range w.credentials() {
		secrets = append(secrets, credential)
		if basic, err := base64.StdEncoding.DecodeString(credential); err == nil &&
			strings.Contains(string(basic), ":") {
			secrets = append(secrets, strings.SplitN(string(basic), ":", 2)[1])
		}
	}
	if len(secrets) < 5 {
		t.Fatalf("only %d secrets were seen", len(secrets))
	}
	for _, secret := range secrets {
		if strings.Contains(all, secret) {
			t.Errorf("%.12s… leaked", secret)
		}
	}
}

func TestWhatIsMadeFromASecretIsMasked(t *testing.T) {
	w := watch(t)
	for _, c := range []struct {
		args        string
		exit, least int // least counts an assertion, two tokens and, where git runs, its form of the second
	}{
		{"run --once", exitOK, 4}, {"doctor", exitFailed, 3}, {"report --out site", exitOK, 3},
		{"status --json", exitOK, 3},
	} {
		w.refuseTokens(t, 1) // so that the token is renewed
		stdout, masked := w.run(t, c.exit, c.args)
		credentials := w.credentials()
		if len(credentials) < c.least {
			t.Errorf("%s: only %d credentials were seen", c.args, len(credentials))
		}
		for _, credential := range credentials {
			if !slices.Contains(masked, credential) {
				t.Errorf("%s: %.12s… is not masked", c.args, credential)
			}
		}
		if strings.HasSuffix(c.args, "--json") && !json.Valid([]byte(stdout)) {
			t.Errorf("%s printed:\n%s", c.args, stdout)
		}
	}

	// The runner knows a token that it gave, but not git's form of it.
	_, masked := w.run(t, exitOK, "status", "INPUT_APP-ID=", "INPUT_PRIVATE-KEY=")
	if want := []string{base64.StdEncoding.EncodeToString([]byte("x-access-token:app"))}; !slices.Equal(masked, want) {
		t.Errorf("with a token it masked %q, want %q", masked, want)
	}

	// Nor does it know the lines of a key that it holds on one.
	oneLine := "INPUT_PRIVATE-KEY=" + strings.ReplaceAll(w.appKey, "\n", `\n`)
	_, masked = w.run(t, exitOK, "status", oneLine)
	for line := range strings.FieldsFuncSeq(w.appKey, func(r rune) bool { return r == '\n' }) {
		if slices.Contains(masked, line) == strings.HasPrefix(line, "-----") {
			t.Errorf("the key's line %.12s… is wrongly masked or not", line)
		}
	}

	if stdout, masked := w.run(t, exitOK, "run --once", oneLine, "GITHUB_ACTIONS="); masked != nil ||
		strings.Contains(stdout, "::") {
		t.Errorf("outside a runner it printed %d masks, and:\n%s", len(masked), stdout)
	}
}

func TestNothingFromAPullRequestIsExecuted(t *testing.T) {
	scratch := t.TempDir()
	ran := filepath.Join(scratch, "ran")
	script := "#!/bin/sh\ntouch " + ran + "\n"
	settings := fmt.Sprintf("[merge \"x\"]\ndriver = touch %[1]s\n[filter \"x\"]\nclean = touch %[1]s\nsmudge = touch %[1]s\n"+
		"[diff \"x\"]\ntextconv = touch %[1]s\n[core]\nhooksPath = %s\n", ran, scratch)
	// The runner's own config defines what the pull request names, and has hooks.
	for name, text := range map[string]string{".gitconfig": settings, "pre-push": script, "reference-transaction": script} {
		if err := os.WriteFile(filepath.Join(scratch, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	const attributes = "* merge=x filter=x diff=x\n"
	hub := queued(t, sandboxtest.Files{config.Path: "checks: ci", ".gitattributes": attributes, "both": "1\n2\n3\n4\n5\n"},
		sandboxtest.Files{"both": "one\n2\n3\n4\n5\n", "config": settings, ".gitconfig": settings, "hooks/pre-push": script, "sub/.gitattributes": attributes})
	if _, err := hub.Push(sandbox.Push{Branch: "main", Files: map[string]*string{"both": new("1\n2\n3\n4\nfive\n")}}); err != nil {
		t.Fatal(err)
	}
	if out, err := program(t, hub, scratch, "run", "--once").CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	merged := hub.MustGit(hub.Dir, "owner", "cat-file", "blob", "submit-queue/main/1:both")
	if _, err := os.Stat(ran); err == nil || strings.TrimSpace(merged) != "one\n2\n3\n4\nfive" {
		t.Errorf("something ran (%v), or the merge gave %q", err, merged)
	}
}
