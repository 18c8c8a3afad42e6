package workspace

import (
	"context"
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
	secretFile    = regexp.MustCompile(`^(\.env(\..+)?|id_(rsa|dsa|ecdsa|ed25519)|\.netrc|.*\.(p12|pfx))$`)
	variablesFile = regexp.MustCompile(`^(\.env(rc|[.-].+)?|.+\.env(\..+)?|\.dev\.vars)$`)
	sampleFile    = regexp.MustCompile(`[.-](example|sample|template|dist|defaults)(\.env)?$|(^|/)(example|sample|template)\.env$`)
)

// HoldsSecrets reports whether a file's name is one such as .env. A folder's, which ends in a slash, never is.
func HoldsSecrets(name string) bool {
	_, base := path.Split(name)
	return secretFile.MatchString(base) && !sampleFile.MatchString(name)
}

// HoldsVariables reports whether a file's name is that of one which sets variables, and is no sample.
func HoldsVariables(name string) bool { return setsVariables(name) && !sampleFile.MatchString(name) }

func setsVariables(name string) bool {
	base := path.Base(name)
	return (strings.Contains(base, ".env") || base == ".dev.vars") && variablesFile.MatchString(base) // The first test is the quicker.
}

// Secrets returns the project's one redactor, which all that is shown, stored or sent
// passes through. It knows the secrets of Pear's environment and of the project's .env files.
func (w *Workspace) Secrets() text.Redactor {
	w.secrets.Do(func() {
		variables := append(os.Environ(), variablesIn(w.Root)...)
		if main := filepath.Dir(w.commonDir); w.gitDir != w.commonDir && filepath.Base(w.commonDir) == ".git" {
			variables = append(variables, variablesIn(main)...) // A linked work tree may get its files from there later.
		}
		w.secrets.redactor = text.NewRedactor(variables)
	})
	return w.secrets.redactor
}

// variablesIn returns what the .env files of a work tree set, as os.Environ would.
// It leaves out the values that a sample file has too, as those are public.
func variablesIn(root string) (variables []string) {
	// This enters no folder that git knows nothing in, such as node_modules.
	names, _ := call{dir: root}.list(context.Background(), "ls-files", "-z", "--cached", "--others", "--directory") // What git cannot list, no checkout gets.
	var public []string
	for _, name := range withTopFiles(root, names) {
		if !setsVariables(name) {
			continue
		}
		if sampleFile.MatchString(name) {
			public = append(public, readVariables(filepath.Join(root, name))...)
		} else {
			variables = append(variables, readVariables(filepath.Join(root, name))...)
		}
	}
	return slices.DeleteFunc(variables, func(variable string) bool { return slices.Contains(public, variable) })
}

// withTopFiles adds to a list of paths what lies directly in its folders.
func withTopFiles(root string, names []string) []string {
	for _, name := range names {
		if !strings.HasSuffix(name, "/") {
			continue
		}
		folder, err := os.Open(filepath.Join(root, name))
		if err != nil {
			continue
		}
		const most = 1000 // A folder of settings has fewer.
		inside, _ := folder.Readdirnames(most)
		folder.Close()
		for _, file := range inside {
			names = append(names, name+file)
		}
	}
	return names
}

func readVariables(file string) (variables []string) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil // It may be a virtual environment, or a password manager's pipe.
	}
	data, _ := text.ReadFile(file) // What Pear cannot read, no agent can copy.
	contents := text.Newlines(data)
	// Whole, for values of several lines; and line by line, so that one line that cannot be read hides no other.
	for _, part := range append(strings.Split(contents, "\n"), contents) {
		values, _ := godotenv.Unmarshal(part)
		for name, value := range values {
			variables = append(variables, name+"="+value)
		}
	}
	return variables
}

// Secret says why a change should not be committed, if it should not. The file is read from dir.
func (w *Workspace) Secret(ctx context.Context, dir string, change Change) string {
	if !change.New.Regular() {
		return ""
	}
	if HoldsSecrets(change.Path) && !change.Old.Exists() {
		return "a file of that name usually holds secrets"
	}
	contents, _ := text.ReadFile(filepath.Join(dir, change.Path)) // One that is too large to read is named as it lands.
	added := w.addedSecrets(ctx, change, contents)
	switch {
	case len(added) == 0:
		return ""
	case strings.Contains(added[0], "PRIVATE KEY"):
		return "it holds a private key"
	}
	return "it holds a key"
}

// addedSecrets lists the secrets in a file's new contents that its old version lacks.
// Those that the user committed there themselves, as a fixture perhaps, are their business.
func (w *Workspace) addedSecrets(ctx context.Context, change Change, contents string) []string {
	found := w.Secrets().Find(contents)
	if len(found) == 0 || !change.Old.Regular() {
		return found
	}
	earlier, _ := w.git().run(ctx, "cat-file", "blob", change.Old.Blob) // Without it, each counts as new.
	known := w.Secrets().Find(text.Decode([]byte(earlier)))
	return slices.DeleteFunc(found, func(secret string) bool { return slices.Contains(known, secret) })
}
