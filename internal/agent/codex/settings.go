package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"pear/internal/agent"
	"pear/internal/agent/program"
	"pear/internal/text"
)

// settings is what Pear needs to know of Codex's config.toml.
type settings struct {
	Projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	} `toml:"projects"`
	Providers map[string]struct {
		Key string `toml:"env_key"`
	} `toml:"model_providers"`
	Instructions string `toml:"model_instructions_file"`
}

// readSettings lays some files over each other. Codex itself reports one that is broken.
func readSettings(paths ...string) (s settings) {
	for _, path := range paths {
		data, _ := text.ReadFile(path)
		_ = toml.Unmarshal([]byte(data), &s)
	}
	return s
}

func usersSettings() settings {
	home, _ := os.UserHomeDir()
	own := filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")), "config.toml")
	return readSettings("/etc/codex/config.toml", own, "/etc/codex/managed_config.toml")
}

// trustLevel returns how far the user trusts a project. Like Codex, it asks of
// the work tree first, and then of the repository's main one.
func (s settings) trustLevel(project agent.Project) string {
	for _, tree := range append(slices.Clone(project.Trees), project.Main) {
		if level := s.Projects[tree].TrustLevel; level != "" {
			return level
		}
	}
	return ""
}

// carriedSettings gives the step's folder the trust that the user's tree has, and keeps keys from Codex's commands.
func carriedSettings(req agent.Request) (carried []string) {
	users := usersSettings()
	if level := users.trustLevel(req.Project); level != "" {
		// In one table, as Codex would split the path at its dots if it were part of the key.
		dir, _ := json.Marshal(req.RealDir())
		carried = append(carried, fmt.Sprintf("projects={%s={trust_level=%q}}", dir, level))
	}
	var own []string
	for _, provider := range users.Providers {
		if os.Getenv(provider.Key) != "" {
			own = append(own, provider.Key)
		}
	}
	// The policy's list of exclusions would replace the user's, and its default one takes any name with KEY or TOKEN.
	for _, name := range program.Keys(own...) {
		carried = append(carried, "shell_environment_policy.set."+name+`=""`)
	}
	return carried
}

// lendSettings copies the files of the project's .codex that the step's folder
// lacks, as a blind step's does. They last until takeBack is called.
func lendSettings(req agent.Request) (takeBack func(), err error) {
	var made []string
	takeBack = func() {
		for _, path := range slices.Backward(made) {
			os.Remove(path) // A folder stays if the step has added to it.
		}
	}
	if usersSettings().trustLevel(req.Project) != "trusted" {
		return takeBack, nil
	}
	tree := req.Project.Trees[0]
	for _, name := range projectFiles(tree) {
		if _, err := os.Lstat(filepath.Join(req.Dir, name)); !errors.Is(err, fs.ErrNotExist) {
			continue
		}
		data, err := text.ReadBytes(filepath.Join(tree, name))
		if err != nil {
			return takeBack, err
		}
		path := filepath.Join(req.Dir, name)
		made = append(append(made, missingFolders(filepath.Dir(path))...), path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
			return takeBack, err
		}
	}
	return takeBack, nil
}

// projectFiles lists a project's rules and settings, and the file without which those settings would not load.
func projectFiles(tree string) []string {
	const config = ".codex/config.toml"
	files, _ := fs.Glob(os.DirFS(tree), ".codex/rules/*.rules")
	files = append(files, config)
	if name := readSettings(filepath.Join(tree, config)).Instructions; name != "" {
		files = append(files, filepath.Join(".codex", name))
	}
	return slices.DeleteFunc(files, func(name string) bool {
		_, missing := os.Stat(filepath.Join(tree, name))
		return missing != nil || !filepath.IsLocal(name)
	})
}

// missingFolders lists the folders that must be made for dir to exist, the outermost first.
func missingFolders(dir string) []string {
	if _, err := os.Lstat(dir); err == nil {
		return nil
	}
	return append(missingFolders(filepath.Dir(dir)), dir)
}
