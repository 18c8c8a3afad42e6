package workspace

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/joho/godotenv"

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

// Secret says why a change to a file in dir should not be committed, if it should not.
func (w *Workspace) Secret(ctx context.Context, dir string, change Change, keys text.Redactor) string {
	if !change.New.Regular() {
		return ""
	} else if secretName(change.Path) && !change.Old.Exists() {
		return "a file of that name usually holds secrets"
	}
	file, err := os.Open(filepath.Join(dir, change.Path))
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 1<<20))
	why := secretIn(string(start), keys)
	if why != "" && change.Old.Regular() {
		if earlier, _ := w.git().run(ctx, "cat-file", "blob", change.Old.Blob); secretIn(earlier, keys) != "" {
			return "" // The user committed such a thing here themselves, as a fixture perhaps.
		}
	}
	return why
}

func secretIn(contents string, keys text.Redactor) string {
	if strings.Contains(contents, "PRIVATE KEY") && privateKey.MatchString(contents) {
		return "it holds a private key"
	} else if keys.Redact(contents) != contents {
		return "it holds a key"
	}
	return ""
}

// LocalVariables returns what the .env files at the root, and one folder down, set, as os.Environ would.
// It leaves out the values that a sample file has too, as those are public.
func (w *Workspace) LocalVariables() (variables []string) {
	top, _ := fs.Glob(os.DirFS(w.Root), ".env*") // The patterns are well formed.
	below, _ := fs.Glob(os.DirFS(w.Root), "*/.env*")
	var public []string
	for _, name := range append(top, below...) {
		if info, err := os.Stat(w.Abs(name)); err != nil || !info.Mode().IsRegular() {
			continue // It may be a virtual environment, or a password manager's pipe.
		}
		data, _ := text.ReadFile(w.Abs(name)) // What Pear cannot read, no agent can copy.
		// Line by line, so that one line that cannot be read hides no other.
		for line := range strings.Lines(text.Newlines(text.Decode(data))) {
			values, _ := godotenv.Unmarshal(line)
			for key, value := range values {
				if secretName(name) {
					variables = append(variables, key+"="+value)
				} else if sampleFile.MatchString(name) {
					public = append(public, key+"="+value)
				}
			}
		}
	}
	return slices.DeleteFunc(variables, func(variable string) bool { return slices.Contains(public, variable) })
}
