package actors

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"sync"
)

// AppID is the id of the sandbox's App.
const AppID = "1"

// One key serves every stage, since making one is slow.
var appKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

// AppKey registers a key for the App, and returns it as GitHub's download has it.
func (s *Stage) AppKey() (string, error) {
	key, err := appKey()
	if err != nil {
		return "", err
	}
	public := pem.EncodeToMemory(&pem.Block{Type: "RSA PUBLIC KEY", Bytes: x509.MarshalPKCS1PublicKey(&key.PublicKey)})
	private := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	return string(private), s.Call(Owner, http.MethodPost, "/_sandbox/app", Object{"public_key": string(public)}, nil)
}
