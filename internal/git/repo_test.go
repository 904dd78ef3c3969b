package git_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/git/gittest"
	"github.com/submitqueue/submit-queue/internal/queue"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTheTokenIsFreshAndLeavesNoTrace(t *testing.T) {
	f, scratch := newFixture(t), t.TempDir()
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, scratch)
	}
	const secret = "ghs_0123456789abcdefg" // 36 bytes with the user's name, so that its base64 is a prefix too
	encoded := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + secret))
	var issued atomic.Int32
	var echo atomic.Bool
	repo := f.open(git.Options{
		Token: func() (string, error) { return fmt.Sprint(secret, issued.Add(1)), nil },
		URL: f.serve(func(w http.ResponseWriter, r *http.Request, backend http.Handler) {
			switch _, token, _ := r.BasicAuth(); {
			case echo.Load():
				http.Error(w, token+" "+r.Header.Get("Authorization"), http.StatusForbidden)
			case token == secret+"1" || token != fmt.Sprint(secret, issued.Load()): // the first has expired
				http.Error(w, "Bad credentials", http.StatusUnauthorized)
			default:
				backend.ServeHTTP(w, r)
			}
		}),
	})
	f.expect(repo.Advance(t.Context(), "main", f.base, f.next))(true, nil, "main", f.next)
	echo.Store(true)
	if _, err := repo.ListRefs(t.Context()); err == nil || !strings.Contains(err.Error(), "remote: *** Basic ***") {
		t.Errorf("an echoed token gave %v", err)
	}
	read := 0
	err := filepath.WalkDir(scratch, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if text := string(must(os.ReadFile(path))); strings.Contains(text, secret) || strings.Contains(text, encoded) || strings.Contains(text, "promisor =") {
				t.Errorf("%s holds the token or lets any command download", path)
			}
			read++
		}
		return err
	})
	if err = errors.Join(err, repo.Close()); err != nil || read == 0 || len(must(os.ReadDir(scratch))) > 0 {
		t.Errorf("read %d files and left %v: %v", read, must(os.ReadDir(scratch)), err)
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	elsewhere := f.serve(func(http.ResponseWriter, *http.Request, http.Handler) { t.Error("git followed a redirect") })
	repo := f.open(git.Options{URL: f.serve(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, elsewhere+"/info/refs?"+r.URL.RawQuery, http.StatusFound)
	})})
	if _, err := repo.ListRefs(t.Context()); err == nil || !strings.Contains(err.Error(), "302") {
		t.Errorf("got %v", err)
	}
}

func TestTheProxyVariableIsObeyed(t *testing.T) {
	f := newFixture(t)
	f.Write("refs/pull/7/head", string(f.next))
	f.Write("refs/pull/10/head", string(f.next))
	f.Write("refs/pull/7/merge", string(f.rival))
	proxy := f.serve(func(w http.ResponseWriter, r *http.Request, backend http.Handler) { backend.ServeHTTP(w, r) })
	t.Setenv("http_proxy", strings.TrimSuffix(proxy, "/remote.git"))
	t.Setenv("no_proxy", "")
	t.Setenv("NO_PROXY", "")
	direct := f.serve(func(http.ResponseWriter, *http.Request, http.Handler) { t.Error("git went round the proxy") })
	heads, err := f.open(git.Options{URL: direct}).ListRefs(t.Context())
	if want := (map[queue.Number]queue.SHA{7: f.next, 10: f.next}); err != nil || !reflect.DeepEqual(heads.Pulls, want) {
		t.Errorf("got %v, %v", heads, err)
	}
}

func TestTheUsersConfigIsIgnored(t *testing.T) {
	f, home := newFixture(t), t.TempDir()
	config := filepath.Join(home, ".gitconfig")
	if err := os.WriteFile(config, []byte("[merge \"any\"]\ndriver = true\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	t.Setenv("GIT_CONFIG_SYSTEM", config)
	t.Setenv("GIT_CONFIG_PARAMETERS", "'merge.any.driver=true'")
	ours := f.Commit("Name a driver", gittest.Files{".gitattributes": "* merge=any\n"}, f.next)
	repo := f.open(git.Options{URL: f.URL()})
	must(repo.FetchCommits(t.Context(), []queue.SHA{ours, f.rival}))
	// No tree has been fetched, and older gits take a missing one for empty.
	if merged, err := repo.Merge(t.Context(), ours, f.rival); err != nil || merged.Tree != "" || !slices.Equal(merged.Conflicts, []string{"a"}) {
		t.Errorf("got %+v, %v", merged, err)
	}
}

func TestCancellingHangsUp(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	hungUp := make(chan struct{})
	repo := f.open(git.Options{URL: f.serve(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
		cancel()
		<-r.Context().Done()
		close(hungUp)
	})})
	if _, err := repo.ListRefs(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	<-hungUp
}

func TestOpenNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	_, key, _ := ed25519.GenerateKey(rand.Reader)
	locked := pem.EncodeToMemory(must(ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte("x"))))
	for want, o := range map[string]git.Options{
		"must start with https://":  {URL: "--help"},
		"must not hold credentials": {URL: "https://user:hunter2@example.com/repo.git"},
		"not an SSH private key":    {URL: "file:///repo", SigningKey: []byte("hunter2")},
		"has a passphrase":          {URL: "file:///repo", SigningKey: locked},
	} {
		if _, err := git.Open(t.Context(), o); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestGitVerifiesOurSignatures(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("ssh-keygen"); err != nil {
		t.Skip("git needs ssh-keygen to verify a signature")
	}
	f := newFixture(t)
	_, edKey, _ := ed25519.GenerateKey(rand.Reader)
	for _, key := range []any{edKey, must(rsa.GenerateKey(rand.Reader, 2048))} {
		repo := f.open(git.Options{URL: f.URL(), SigningKey: pem.EncodeToMemory(must(ssh.MarshalPrivateKey(key, "")))})
		must(repo.FetchCommits(t.Context(), []queue.SHA{f.base}))
		commit := must(repo.ReadCommit(t.Context(), f.base))
		commit.Parents = []queue.SHA{f.base}
		signed := must(repo.WriteCommit(commit))
		f.expect(repo.CreateRef(t.Context(), queue.Branch(signed).Ref(), signed))(true, nil, queue.Branch(signed), signed)
		f.Write("signers", "queue "+string(ssh.MarshalAuthorizedKey(must(ssh.NewSignerFromKey(key)).PublicKey())))
		if got := f.Git("-c", "gpg.ssh.allowedSignersFile="+filepath.Join(f.Dir, "signers"), "log", "-1", "--format=%G?", string(signed)); got != "G" {
			t.Errorf("a %T signature is %q, not good", key, got)
		}
	}
}
