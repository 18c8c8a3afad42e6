package process

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Credentials are the user's logins, which a project's tests have no need of.
// Those for package registries and Docker are not among them, as tests download with them.
type Credentials struct {
	// Allowed names those that the tests get even so: variables, and paths that may start with "~/".
	Allowed []string
}

// loginFiles lists the usual places where programs keep logins.
func loginFiles(home string) []string {
	config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	data := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	var files []string
	add := func(folder string, names ...string) {
		for _, name := range names {
			files = append(files, filepath.Join(folder, name))
		}
	}
	add(home, ".ssh", ".gnupg", ".netrc", ".git-credentials", ".password-store", ".vault-token")
	add(home, ".aws", ".azure", ".kube", ".terraform.d/credentials.tfrc.json")
	add(home, ".pypirc", ".cargo/credentials.toml", ".gem/credentials")
	add(home, ".claude/.credentials.json", ".claude.json", ".codex/auth.json", ".gemini/oauth_creds.json")
	add(config, "gh", "glab-cli", "git/credentials", "gcloud", "op")
	add(data, "keyrings", "opencode/auth.json")
	add(os.Getenv("XDG_RUNTIME_DIR"), "bus", "keyring", "gnupg") // The desktop's keyring answers there.
	add(os.Getenv("CLAUDE_CONFIG_DIR"), ".credentials.json")
	add(os.Getenv("CODEX_HOME"), "auth.json")
	return slices.DeleteFunc(files, func(file string) bool { return !filepath.IsAbs(file) })
}

// loginPointers are the variables that hold the path of a login.
var loginPointers = []string{"SSH_AUTH_SOCK", "GH_CONFIG_DIR", "GLAB_CONFIG_DIR", "GNUPGHOME", "AWS_SHARED_CREDENTIALS_FILE", "CLOUDSDK_CONFIG", "AZURE_CONFIG_DIR"}

// Hide keeps the logins that are files from the programs in a sandbox.
func (c Credentials) Hide(box *Sandbox) {
	home, _ := os.UserHomeDir() // Without one, no login is kept there.
	var allowed []string
	for _, name := range c.Allowed {
		if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
			name = filepath.Join(home, rest)
		}
		allowed = append(allowed, filepath.Clean(name))
	}
	files := loginFiles(home)
	for _, variable := range loginPointers {
		if !slices.Contains(allowed, variable) {
			files = append(files, os.Getenv(variable))
		}
	}
	for _, file := range files {
		if slices.Contains(allowed, file) {
			continue
		}
		box.Hidden = append(box.Hidden, file)
		for _, name := range allowed {
			if strings.HasPrefix(name, file+"/") {
				box.ReadOnly = append(box.ReadOnly, name)
			}
		}
	}
}

var (
	loginVariables = []string{"SSH_AUTH_SOCK", "GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GITLAB_TOKEN", "VAULT_TOKEN"}
	awsVariables   = []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"}
	// realAWSKey tells a key that Amazon issued from the made-up ones that tests give to a local stand-in.
	realAWSKey = regexp.MustCompile(`^A[KS]IA[A-Z0-9]{16}$`)
)

// Withhold returns an environment without the logins that are variables.
func (c Credentials) Withhold(environ []string) []string {
	withheld := slices.Clone(loginVariables)
	key := Getenv(environ, "AWS_ACCESS_KEY_ID")
	if realAWSKey.MatchString(key) && !strings.HasSuffix(key, "EXAMPLE") && !slices.Contains(c.Allowed, "AWS_ACCESS_KEY_ID") {
		withheld = append(withheld, awsVariables...)
	}
	return slices.DeleteFunc(slices.Clone(environ), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(withheld, name) && !slices.Contains(c.Allowed, name)
	})
}
