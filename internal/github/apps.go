package github

import (
	"cmp"
	"context"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	gh "github.com/google/go-github/v62/github"
	"golang.org/x/oauth2"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// An installation token lasts an hour. It is replaced early, so that a long push does not outlive it.
const renewBefore = 10 * time.Minute

// permissionsKey is where a minted token keeps what the installation may do.
const permissionsKey = "permissions"

// renewable hands out a source's token until it is about to expire, or GitHub says that it has.
type renewable struct {
	source oauth2.TokenSource
	renews bool
	reuse  oauth2.TokenSource
}

func (r *renewable) token() (*oauth2.Token, error) {
	if r.reuse == nil {
		r.reuse = oauth2.ReuseTokenSourceWithExpiry(nil, r.source, renewBefore)
	}
	return r.reuse.Token()
}

func (r *renewable) get() (string, error) {
	token, err := r.token()
	if err != nil {
		return "", err
	}
	return token.AccessToken, nil
}

// expire drops the token, and reports whether another can be had.
func (r *renewable) expire() bool {
	r.reuse = nil
	return r.renews
}

// App is a GitHub App's credentials.
type App struct {
	ID         string // the App ID or the client ID
	PrivateKey string // PEM
	// Context ends the requests for tokens, which oauth2 makes without one.
	Context context.Context
	// Minted, if set, hears of each token that is made from the key, before anything is sent with it.
	Minted func(token string)
}

// PEM gives a key its line breaks back. Secret stores often hold one on a single line, with them spelled out.
func PEM(key string) string { return strings.ReplaceAll(strings.TrimSpace(key), `\n`, "\n") }

type tokenFunc func() (*oauth2.Token, error)

func (f tokenFunc) Token() (*oauth2.Token, error) { return f() }

// minting is a source that tells Minted of all that it makes.
func (a App) minting(mint tokenFunc) oauth2.TokenSource {
	return tokenFunc(func() (*oauth2.Token, error) {
		token, err := mint()
		if err == nil && a.Minted != nil {
			a.Minted(token.AccessToken)
		}
		return token, err
	})
}

// tokens mints installation tokens that reach this one repository.
func (a App) tokens(at endpoints, clock *serverClock, owner, name string) (oauth2.TokenSource, error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(PEM(a.PrivateKey)))
	if err != nil {
		return nil, errors.New("private-key is not an RSA key in PEM form: " +
			"give the whole .pem file that GitHub generated for the App")
	}
	ctx := cmp.Or(a.Context, context.Background())
	assert := func() (*oauth2.Token, error) { return a.assertion(key, clock.now()) }
	signer := &renewable{renews: true, source: a.minting(assert)}
	apps := restClient(at, newTransport(at, signer, clock)).Apps
	var installation int64
	return a.minting(func() (*oauth2.Token, error) {
		if installation == 0 {
			found, _, err := apps.FindRepositoryInstallation(ctx, owner, name)
			if err != nil {
				advice := "check app-id and private-key, and that the App is installed on " + owner + "/" + name
				return nil, classify(err, "find the App's installation ("+advice+")", "")
			}
			installation = found.GetID()
		}
		scope := &gh.InstallationTokenOptions{Repositories: []string{name}}
		token, _, err := apps.CreateInstallationToken(asRead(ctx), installation, scope)
		if err != nil {
			return nil, classify(err, "create the App's token", "")
		}
		// oauth2 reads the machine's clock, which may differ from GitHub's.
		expiry := time.Now().Add(token.GetExpiresAt().Sub(clock.now()))
		minted := &oauth2.Token{AccessToken: token.GetToken(), Expiry: expiry}
		return minted.WithExtra(map[string]any{permissionsKey: token.Permissions}), nil
	}), nil
}

// assertion proves the App's identity. It is too short-lived to be reused.
func (a App) assertion(key *rsa.PrivateKey, now time.Time) (*oauth2.Token, error) {
	signed, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer:    strings.TrimSpace(a.ID),
		IssuedAt:  jwt.NewNumericDate(now.Add(-time.Minute)),
		ExpiresAt: jwt.NewNumericDate(now.Add(8 * time.Minute)),
	}).SignedString(key)
	return &oauth2.Token{AccessToken: signed, Expiry: time.Now()}, err
}

// Granted gives the permissions of the App's installation, by the API's names for them. It is nil without an App.
func (c *Client) Granted() (granted map[string]string, err error) {
	token, err := c.transport.tokens.token()
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(token.Extra(permissionsKey))
	if err != nil {
		return nil, err
	}
	return granted, json.Unmarshal(text, &granted)
}

// AppOf gives the id of the App behind a bot's account. It is 0 for a private App, which GitHub does not show.
func (c *Client) AppOf(ctx context.Context, bot queue.Login) (int64, error) {
	var app struct{ ID int64 }
	slug := strings.TrimSuffix(string(bot), "[bot]")
	err := c.get(ctx, "read the App of "+string(bot), "", "apps/"+url.PathEscape(slug), &app)
	return app.ID, except(err, hidden...)
}
