package environment

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/process"
	"pear/internal/text"
)

// This file keeps an agent's way to its model open, though a proxy for it may run from the user's tree.

// modelSetting matches the variables that say where a model is.
var modelSetting = regexp.MustCompile(`^((ANTHROPIC|CLAUDE|OPENAI|AZURE_OPENAI|CODEX|GEMINI|GOOGLE_GEMINI|OLLAMA|PEAR)_\w+=|(?i:(https?|all)_proxy)=)`)

var addressSetting = regexp.MustCompile(`(?i)base_?url|proxy|endpoint`)

// servesModel reports whether the environment or an agent program's own settings name a port as the way to a model.
func servesModel(port int, environ []string) bool {
	settings := slices.DeleteFunc(slices.Clone(environ), func(variable string) bool { return !modelSetting.MatchString(variable) })
	home, _ := os.UserHomeDir()
	for _, file := range []string{
		filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")), "settings.json"),
		filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")), "config.toml"),
		filepath.Join(home, ".gemini", "settings.json"),
		filepath.Join(home, ".config", "opencode", "opencode.json"),
	} {
		contents, _ := text.ReadFile(file) // Most people have one agent.
		for line := range strings.Lines(contents) {
			if addressSetting.MatchString(line) {
				settings = append(settings, line)
			}
		}
	}
	return namesPort(settings, port)
}

// KeepReachable has a sandbox hide none of the ports that some addresses or command lines name.
func KeepReachable(box *process.Sandbox, addresses ...string) {
	box.HiddenPorts = slices.DeleteFunc(slices.Clone(box.HiddenPorts), func(port int) bool { return namesPort(addresses, port) })
}

func namesPort(lines []string, port int) bool {
	return slices.ContainsFunc(lines, regexp.MustCompile(numberPattern(port)).MatchString)
}
