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

func parseSigningKey(key []byte) (ssh.Signer, error) {
	signer, err := ssh.ParsePrivateKey(bytes.TrimSpace(bytes.TrimPrefix(key, []byte("\ufeff"))))
	var locked *ssh.PassphraseMissingError
	switch {
	case errors.As(err, &locked):
		return nil, errors.New("the signing key has a passphrase; use a key without one")
	case err != nil:
		return nil, fmt.Errorf("the signing key is not an SSH private key: %w", err)
	}
	// OpenSSH refuses RSA's default, SHA-1, in these signatures.
	if rsa, ok := signer.(ssh.AlgorithmSigner); ok && signer.PublicKey().Type() == ssh.KeyAlgoRSA {
		return ssh.NewSignerWithAlgorithms(rsa, []string{ssh.KeyAlgoRSASHA512})
	}
	return signer, nil
}

// sign makes the signature that ssh-keygen -Y sign would (OpenSSH's PROTOCOL.sshsig), but in memory:
// the key reaches no file and no other process.
func sign(signer ssh.Signer, payload string) (string, error) {
	const magic, namespace, hash = "SSHSIG", "git", "sha512"
	digest := sha512.Sum512([]byte(payload))
	fields := struct{ Namespace, Reserved, Hash, Digest string }{namespace, "", hash, string(digest[:])}
	signed := append([]byte(magic), ssh.Marshal(fields)...)
	var signature *ssh.Signature
	var err error
	if multi, ok := signer.(ssh.MultiAlgorithmSigner); ok {
		signature, err = multi.SignWithAlgorithm(rand.Reader, signed, multi.Algorithms()[0])
	} else {
		signature, err = signer.Sign(rand.Reader, signed)
	}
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
