package sandbox

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

var errBadCredentials = forge.Refuse(401, "Bad credentials")

func secretOf(r *http.Request) string {
	if user, password, ok := r.BasicAuth(); ok {
		return cmp.Or(password, user)
	}
	_, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.TrimSpace(secret)
}

// authenticate returns a token even with an error, so that the log can name the caller.
func (s *Server) authenticate(r *http.Request, asApp bool) (t *forge.Token, err error) {
	s.world.Peek(func() {
		if asApp {
			t, err = s.world.Token("app"), s.checkJWT(secretOf(r))
			return
		}
		if t = s.world.Token(secretOf(r)); !s.world.Valid(t) {
			err = errBadCredentials
		}
		t = cmp.Or(t, s.world.Token(""))
	})
	return t, err
}

// checkJWT accepts a token that is current by the sandbox's clock or by the machine's. A client signs by its own
// clock, which does not move when a test advances the sandbox's.
func (s *Server) checkJWT(text string) error {
	claims := jwt.MapClaims{}
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"RS256"}), jwt.WithoutClaimsValidation())
	if s.appKey == nil {
		return forge.Refuse(401, "Integration must generate a public key")
	}
	key := func(*jwt.Token) (any, error) { return s.appKey, nil }
	if _, err := parser.ParseWithClaims(text, claims, key); err != nil {
		return forge.Refuse(401, "A JSON web token could not be decoded")
	}
	issued, _ := claims.GetIssuedAt()
	expires, _ := claims.GetExpirationTime()
	current := func(now time.Time) bool {
		return !issued.After(now) && expires.After(now) && !expires.After(now.Add(10*time.Minute))
	}
	switch {
	case fmt.Sprint(claims["iss"]) != strconv.Itoa(forge.AppID):
		return forge.Refuse(404, "Integration not found")
	case issued == nil || expires == nil || !current(s.world.Now()) && !current(time.Now()):
		return forge.Refuse(401, "'Issued at' claim ('iat') must be in the past, "+
			"and 'Expiration time' claim ('exp') within the next ten minutes")
	}
	return nil
}
