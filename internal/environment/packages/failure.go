package packages

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/process"
	"pear/internal/syntax"
	"pear/internal/text"
)

// Failure is an install that could not be done. It is plain data, so that the referee can weigh it.
type Failure struct {
	// Refused says that the work is at fault, and not the machine or the registry: no clone could install it.
	Refused bool   `json:"refused,omitempty"`
	Path    string `json:"path,omitempty"`
	Message string `json:"message"`
	Detail  string `json:"detail,omitempty"`
	Fix     string `json:"fix"`

	stale bool
}

// Failures lists the installs that Fill could not do, and that matter.
func (p *Plan) Failures() (failures []Failure) {
	for _, in := range p.installs {
		if in.failure != nil && (in.failure.Refused || !in.onlyToCheck) {
			failures = append(failures, *in.failure)
		}
	}
	return failures
}

var (
	outage = regexp.MustCompile(`(?i)ENOTCACHED|ECONN|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ENOSPC|E40[13]\b|E5\d\d\b|_40[13]\b|Unauthorized|Forbidden|` +
		`offline|network|connection|certificate|timed out|dns error|no space left`)
	// unsatisfiable is what managers print of a dependency that does not exist, or that conflicts with another.
	unsatisfiable = regexp.MustCompile(`(?i)E404|ETARGET|ERESOLVE|ENOENT|FETCH_404|NO_MATCHING_VERSION|Couldn't find any versions|No candidates found|` +
		`No version matching|: Not found| - 404|from versions: \d|ResolutionImpossible|No solution found|version solving failed|No such file or directory`)
	userInAddress = regexp.MustCompile(`://[^/@\s]+@`)
	npmUsage      = regexp.MustCompile(`(?s)\nnpm (error|ERR!) Clean install a project.*`)
)

const commandNotFound = 127

// diagnose blames the work only if the manager says that it is at fault.
func (in *install) diagnose(c command, output string, ended process.Result) *Failure {
	output = userInAddress.ReplaceAllString(in.ws.Secrets().Safe(output), "://")
	output = strings.TrimSpace(npmUsage.ReplaceAllString(output, ""))
	detail := text.Clip(output, 2000)
	m := in.root.manager
	if m.stale != nil && m.stale.MatchString(output) {
		return in.staleFailure(detail)
	}
	what := fmt.Sprintf("the packages of %s could not be installed: %s %s", in.root.source(), m.name, ended.Ending(installLimit))
	if ended.ExitCode == commandNotFound && strings.Contains(output, "exec: "+c.args[0]) {
		message := fmt.Sprintf("the packages of %s could not be installed, since %s is not on PATH", in.root.source(), c.args[0])
		return &Failure{Message: message, Fix: "Install it, and run Pear again."}
	}
	named := slices.ContainsFunc(in.root.newSince(in.start), func(name string) bool { return name != "" && mentions(output, name) })
	if named && unsatisfiable.MatchString(output) && !outage.MatchString(output) {
		return &Failure{Refused: true, Message: what, Detail: detail, Fix: "Correct the dependencies, so that a fresh clone can install them."}
	}
	return &Failure{Message: what, Detail: detail, Fix: "See that " + m.name + " can install them here, with its registry and your login, and run Pear again."}
}

func (in *install) staleFailure(detail string) *Failure {
	return &Failure{
		Refused: in.changed, Path: in.root.lock, Detail: detail, stale: true,
		Message: "the lock file does not fit the manifest, so a fresh clone cannot install from it",
		Fix:     "Run `" + in.root.manager.relock + "`, and keep what it writes to the lock file.",
	}
}

var (
	variableInSettings = regexp.MustCompile(`\$\{?([A-Z][A-Z0-9_]*)`)
	overSSH            = regexp.MustCompile(`ssh://|git@|github:`)
)

// logins lists those of the user's credentials that are kept from tests, and that a registry may want.
// An install runs the project's scripts, so only settings that are the user's own can ask for more.
func (in *install) logins() []string {
	logins := []string{"~/.netrc", "~/.git-credentials"}
	home, _ := os.UserHomeDir() // Without one, no settings are kept there.
	var settings strings.Builder
	for _, dir := range []string{home, in.ws.Root, in.ws.Abs(in.root.dir)} {
		for _, name := range []string{".npmrc", ".yarnrc.yml", "bunfig.toml", ".bunfig.toml"} {
			contents, _ := text.ReadFile(filepath.Join(dir, name)) // Most do not exist.
			settings.WriteString(contents + "\n")
		}
	}
	for _, contents := range in.start.inputs {
		settings.WriteString(contents + "\n")
	}
	for _, match := range variableInSettings.FindAllStringSubmatch(settings.String(), -1) {
		logins = append(logins, match[1])
	}
	if overSSH.MatchString(settings.String()) {
		logins = append(logins, "~/.ssh", "SSH_AUTH_SOCK")
	}
	if in.ecosystem.language == syntax.Python { // Its managers keep passwords in the desktop's keyring.
		runtime := os.Getenv("XDG_RUNTIME_DIR")
		logins = append(logins, "~/.local/share/keyrings", filepath.Join(runtime, "bus"), filepath.Join(runtime, "keyring"))
	}
	return logins
}
