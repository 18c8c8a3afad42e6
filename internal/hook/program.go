package hook

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"pear/internal/text"
	"pear/internal/workspace"
)

// Program is how a hook starts this Pear.
type Program struct {
	Word     string // for the shell
	Portable bool   // it also serves in other people's clones
}

// Program finds a way to this Pear that holds in any later shell, for the project at root.
func (a Agent) Program(root string) (Program, error) {
	self, err := os.Executable()
	if err != nil {
		return Program{}, err
	}
	if staysOnPath(self) {
		return Program{Word: "pear", Portable: true}, nil
	}
	actual, err := filepath.EvalSymlinks(self)
	if err != nil {
		return Program{}, err
	}
	command := packageCommand(actual)
	if command == "" {
		return Program{Word: text.ShellQuote(self)}, nil
	}
	if inProject, found := strings.CutPrefix(command, root+"/"); found {
		return Program{Word: a.projectFolder() + "/" + text.ShellWords(inProject), Portable: true}, nil
	}
	return Program{Word: text.ShellQuote(command)}, nil
}

// staysOnPath reports whether PATH leads to a program, other than through a folder
// that is there only for now: an active virtual environment's, or the one that npx adds.
func staysOnPath(program string) bool {
	found, err := exec.LookPath("pear")
	if err != nil || workspace.IsPackages(filepath.Dir(filepath.Dir(found))) {
		return false
	}
	one, _ := os.Stat(found) // What cannot be read is not the same file.
	other, _ := os.Stat(program)
	return os.SameFile(one, other)
}

// packageCommand returns the command that a package manager made for a program, or nothing.
// Under node_modules, the program's own path would name one system, and with pnpm one version.
func packageCommand(program string) string {
	if project, _, found := strings.Cut(program, "/node_modules/"); found {
		command := filepath.Join(project, "node_modules", ".bin", "pear")
		if _, err := os.Stat(command); err == nil {
			return command
		}
	}
	if workspace.IsPackages(filepath.Dir(filepath.Dir(program))) {
		return program
	}
	return ""
}

// projectFolder returns a shell word for the project's root, as a hook may start in any folder.
func (a Agent) projectFolder() string {
	const byGit = "$(git rev-parse --show-toplevel)"
	if a.rootVariable == "" {
		return `"` + byGit + `"`
	}
	return `"${` + a.rootVariable + ":-" + byGit + `}"`
}
