package git

import (
	"bytes"
	"crypto/rand"
	"crypto/sha512"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"
)

func parseSigningKey(key []byte) (ssh.AlgorithmSigner, error) {
	signer, err := ssh.ParsePrivateKey(bytes.TrimSpace(bytes.TrimPrefix(key, []byte("\ufeff"))))
	var locked *ssh.PassphraseMissingError
	switch {
	case errors.As(err, &locked):
		return nil, errors.New("the signing key has a passphrase; use a key without one")
	case err != nil:
		return nil, fmt.Errorf("the signing key is not an SSH private key: %w", err)
	}
	return signer.(ssh.AlgorithmSigner), nil // as every parsed key is
}

// sign makes the signature that ssh-keygen -Y sign would (OpenSSH's PROTOCOL.sshsig), but in memory:
// the key reaches no file and no other process.
func sign(signer ssh.AlgorithmSigner, payload string) (string, error) {
	const magic, namespace, hash = "SSHSIG", "git", "sha512"
	digest := sha512.Sum512([]byte(payload))
	fields := struct{ Namespace, Reserved, Hash, Digest string }{namespace, "", hash, string(digest[:])}
	signed := append([]byte(magic), ssh.Marshal(fields)...)
	algorithm := signer.PublicKey().Type()
	if algorithm == ssh.KeyAlgoRSA { // which means SHA-1, and OpenSSH refuses that in these signatures
		algorithm = ssh.KeyAlgoRSASHA512
	}
	signature, err := signer.SignWithAlgorithm(rand.Reader, signed, algorithm)
	if err != nil {
		return "", err
	}
	blob := append([]byte(magic), ssh.Marshal(struct {
		Version                   uint32
		Key                       []byte
		Namespace, Reserved, Hash string
		Signature                 []byte
	}{1, signer.PublicKey().Marshal(), namespace, "", hash, ssh.Marshal(signature)})...)
	return strings.TrimSpace(string(pem.EncodeToMemory(&pem.Block{Type: "SSH SIGNATURE", Bytes: blob}))), nil
}

// CheckSigningKey says why Open would refuse a key, so that a run can stop before it writes anything.
func CheckSigningKey(key []byte) error {
	_, err := parseSigningKey(key)
	return err
}
