package acp

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/agent"
	"pear/internal/agent/program"
	"pear/internal/config"
	"pear/internal/text"
)

var geminiAddress = regexp.MustCompile(`(?m)^\s*(?:export\s+)?(?:GOOGLE_(?:GEMINI|VERTEX)_BASE_URL|CODE_ASSIST_ENDPOINT)\s*[=:][ \t]*["']?([^"'\s]*)`)

// Gemini returns the agent that runs Gemini CLI, or c.Command in its place.
func Gemini(c config.Agent, root string) (agent.Agent, error) {
	if untrusted := agent.Google().Check(c, c.BaseURL); untrusted != nil {
		return nil, untrusted.Refusal("gemini")
	}
	addresses := program.ProjectAddresses{
		Program: "gemini", Providers: []agent.Provider{agent.Google()}, Files: []string{".gemini/.env", ".env"}, Setting: geminiAddress,
	}
	return named("gemini", c, root, func(ctx context.Context, req agent.Request) (program.Call, func(), error) {
		if err := addresses.Check(ctx, c, req); err != nil {
			return program.Call{}, nil, err
		}
		path, remove, err := program.TempFile("pear-env-*.sh", []byte(geminiShellStart()))
		call := program.Call{
			Args: []string{"--acp"},
			Env: []string{
				"BASH_ENV=" + path, "PEAR_BASH_ENV=" + os.Getenv("BASH_ENV"), "GEMINI_CLI=",
				"GEMINI_CLI_TRUST_WORKSPACE=" + strconv.FormatBool(geminiTrusts(req)),
			},
		}
		if c.BaseURL != "" {
			call.Env = append(call.Env, "GOOGLE_GEMINI_BASE_URL="+c.BaseURL)
		}
		return call, remove, err
	})
}

// geminiShellStart returns the script that bash runs before each of Gemini CLI's
// commands, which GEMINI_CLI tells from a launcher that still needs the key.
// Gemini CLI's own redaction would also take DATABASE_URL and any name with KEY or AUTH.
func geminiShellStart() string {
	return `[ -z "$PEAR_BASH_ENV" ] || . "$PEAR_BASH_ENV"
[ -n "${GEMINI_CLI-}" ] || return 0
BASH_ENV=$PEAR_BASH_ENV
` + program.Unset("GEMINI_API_KEY")
}

// geminiTrusts reports whether the project's notes and settings apply. Nobody can have
// marked a checkout as trusted, so they do unless the user has said otherwise of their tree.
func geminiTrusts(req agent.Request) bool {
	if req.Isolated || os.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "false" {
		return false
	}
	if len(req.Project.Trees) == 0 {
		return true
	}
	usual := filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), os.Getenv("HOME")), ".gemini", "trustedFolders.json")
	data, _ := text.ReadFile(cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), usual))
	nearest, trusted := "", true
	for folder, level := range gjson.Parse(data).Map() {
		covered := folder
		if level.Str == "TRUST_PARENT" {
			covered = filepath.Dir(folder)
		}
		if strings.HasPrefix(req.Project.Trees[0]+"/", strings.TrimSuffix(covered, "/")+"/") && len(folder) > len(nearest) {
			nearest, trusted = folder, level.Str != "DO_NOT_TRUST"
		}
	}
	return trusted
}
