package cli

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"pear/internal/process"
)

// codexClient is the name under which Codex calls an MCP server.
const codexClient = "codex-mcp-client"

// takeCodexEnvironment gives this process the variables that Codex gives to the agent's own commands.
// Codex starts a server with little more than HOME and PATH, so tests that pass for the agent would fail here.
func takeCodexEnvironment(dir string) {
	codex, found := process.Ancestor("codex")
	if !found {
		return
	}
	for name, value := range codexVariables(codex, dir) {
		if _, given := os.LookupEnv(name); !given {
			_ = os.Setenv(name, value) // Only a name that no program could read is refused.
		}
	}
}

// codexVariables returns the variables of a running Codex, less any that its settings keep from commands.
// Pear cannot tell which of the settings files Codex has loaded, so a variable must pass them all.
func codexVariables(codex process.Started, dir string) map[string]string {
	if strings.Contains(strings.Join(codex.Args, " "), "shell_environment_policy") {
		return nil
	}
	variables := map[string]string{}
	for _, variable := range codex.Environ {
		name, value, _ := strings.Cut(variable, "=")
		variables[name] = value
	}
	home := cmp.Or(variables["CODEX_HOME"], filepath.Join(variables["HOME"], ".codex"))
	usersFile := filepath.Join(home, "config.toml")
	// A project's settings may be untrusted, so only the user's can add a variable.
	maps.Copy(variables, readShellPolicy(usersFile).Set)
	for _, file := range codexSettingsFiles(home, dir) {
		policy := readShellPolicy(file)
		maps.DeleteFunc(variables, func(name, value string) bool { return !policy.passes(name, value) })
	}
	return variables
}

func codexSettingsFiles(home, dir string) []string {
	var files []string
	for _, folder := range []string{home, "/etc/codex"} {
		entries, _ := os.ReadDir(folder) // Either may be missing.
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), "config.toml") {
				files = append(files, filepath.Join(folder, entry.Name()))
			}
		}
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		files = append(files, filepath.Join(dir, ".codex", "config.toml"))
	}
	return files
}

// shellPolicy is Codex's [shell_environment_policy].
type shellPolicy struct {
	Inherit               string            `toml:"inherit"`
	IgnoreDefaultExcludes bool              `toml:"ignore_default_excludes"`
	Exclude               []string          `toml:"exclude"`
	IncludeOnly           []string          `toml:"include_only"`
	Filters               map[string]string `toml:"filters"` // "include" or "exclude", by pattern
	Set                   map[string]string `toml:"set"`
}

// readShellPolicy reads a settings file. One that is not there lets everything pass, and one that makes no sense nothing.
func readShellPolicy(file string) shellPolicy {
	var settings struct {
		Policy shellPolicy `toml:"shell_environment_policy"`
	}
	policy := &settings.Policy
	policy.Inherit, policy.IgnoreDefaultExcludes = "all", true
	data, err := os.ReadFile(file)
	if err != nil {
		return *policy
	}
	if err := toml.Unmarshal(data, &settings); err != nil {
		return shellPolicy{Inherit: "none"}
	}
	if !policy.IgnoreDefaultExcludes {
		policy.Exclude = append(policy.Exclude, "*KEY*", "*SECRET*", "*TOKEN*")
	}
	for pattern, action := range policy.Filters {
		if action == "include" {
			policy.IncludeOnly = append(policy.IncludeOnly, pattern)
		} else {
			policy.Exclude = append(policy.Exclude, pattern)
		}
	}
	return *policy
}

// passes reports whether a command gets a variable with this value.
func (p shellPolicy) passes(name, value string) bool {
	matches := func(pattern string) bool {
		matched, _ := path.Match(strings.ToUpper(pattern), strings.ToUpper(name)) // A bad pattern matches nothing.
		return matched
	}
	if len(p.IncludeOnly) > 0 && !slices.ContainsFunc(p.IncludeOnly, matches) {
		return false
	}
	if set, isSet := p.Set[name]; isSet {
		return value == set
	}
	return p.Inherit == "all" && !slices.ContainsFunc(p.Exclude, matches)
}
