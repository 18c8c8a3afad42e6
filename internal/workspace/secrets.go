package workspace

import (
	"bytes"
	"io"
	"os"
	"path"
	"regexp"

	"pear/internal/text"
)

var (
	secretFile = regexp.MustCompile(`^(\.env(\..+)?|id_(rsa|dsa|ecdsa|ed25519)|\.netrc|.*\.(p12|pfx))$`)
	sampleFile = regexp.MustCompile(`\.(example|sample|template|dist|defaults)$`)
	privateKey = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(\s|\\n)+[A-Za-z0-9+/]`)
)

func secretName(name string) bool {
	return secretFile.MatchString(path.Base(name)) && !sampleFile.MatchString(name)
}

// Secret says why a file of the work tree should not be committed, if it should not.
func (w *Workspace) Secret(name string, keys text.Redactor) string {
	if secretName(name) {
		return "a file of that name usually holds secrets"
	}
	file, err := os.Open(w.Abs(name))
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 1<<20))
	if bytes.Contains(start, []byte("PRIVATE KEY")) && privateKey.Match(start) {
		return "it holds a private key"
	}
	if keys.Redact(string(start)) != string(start) {
		return "it holds a key"
	}
	return ""
}
