package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"

	"github.com/tidwall/gjson"

	"pear/internal/agent"
	"pear/internal/agent/program"
	"pear/internal/config"
	"pear/internal/text"
)

// allowOrdinaryEdit answers Claude Code's question before it edits a file such as
// .npmrc, which no allow rule can settle. Only its own questions suggest the mode
// acceptEdits, so one from the user's ask rules stays unanswered, which denies it.
// So does one about its own settings or git's.
const allowOrdinaryEdit = `grep '"mode":"acceptEdits"' | grep -Eiqv '"file_path":"([^"]*/)?\.(claude|git|mcp\.json)["/]' && ` +
	`echo '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}'; exit 0`

// settings returns what Pear adds to Claude Code's settings for a step.
func settings(req agent.Request) []byte {
	type object = map[string]any
	added := object{}
	if req.Isolated {
		added = loginSettings()
	}
	if rules := Disallowed(req); len(rules) > 0 { // Its own sandbox takes them from here, and not from the flag.
		added["permissions"] = object{"deny": rules}
	}
	if limits := sandboxLimits(req); len(limits) > 0 {
		added["sandbox"] = object{"filesystem": limits}
	}
	var groups []object
	for _, tool := range []string{"Write", "Edit"} {
		groups = append(groups, object{"matcher": tool, "hooks": []object{{"type": "command", "if": tool + "(./**)", "command": allowOrdinaryEdit}}})
	}
	added["hooks"] = object{"PermissionRequest": groups}
	document, _ := json.Marshal(added) // It holds only what JSON gave.
	return document
}

var (
	loginSetting  = regexp.MustCompile(`^(apiKeyHelper|awsAuthRefresh|awsCredentialExport|gcpAuthRefresh|forceLogin\w+)$`)
	loginVariable = regexp.MustCompile(`^(ANTHROPIC_|AWS_|GOOGLE_|VERTEX_|CLOUD_ML_|CLAUDE_CODE_(USE_|SKIP_\w+_AUTH|OAUTH_|CLIENT_|API_KEY_)|NODE_EXTRA_CA_CERTS|(HTTPS?|NO)_PROXY)`)
)

// loginSettings returns those of the user's settings that say how to reach a
// model, which an isolated step would lose with the rest.
func loginSettings() map[string]any {
	pick := func(from gjson.Result, names *regexp.Regexp) map[string]any {
		picked := map[string]any{}
		for name, value := range from.Map() {
			if names.MatchString(name) {
				picked[name] = value.Value()
			}
		}
		return picked
	}
	users := readSettings(filepath.Join(userDir(), "settings.json"))
	kept := pick(users, loginSetting)
	kept["env"] = pick(users.Get("env"), loginVariable)
	return kept
}

func userDir() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
}

func readSettings(path string) gjson.Result {
	data, _ := text.ReadFile(path) // Most of these files do not exist.
	return gjson.Parse(data)
}

const (
	projectSettings = ".claude/settings.json"
	localSettings   = ".claude/settings.local.json"
)

var addressSetting = regexp.MustCompile(`"ANTHROPIC_\w*BASE_URL"\s*:\s*"([^"]*)"`)

// CheckProject refuses a step if the repository's own settings for Claude Code
// would send the login elsewhere. Without a terminal, Claude Code would not ask.
func CheckProject(ctx context.Context, c config.Agent, req agent.Request) error {
	return program.ProjectAddresses{
		Program: "claude", Providers: []agent.Provider{agent.Anthropic()}, Files: []string{projectSettings, localSettings}, Setting: addressSetting,
	}.Check(ctx, withUsersAddress(c), req)
}

// withUsersAddress also trusts the address that the user gave to Claude Code itself.
func withUsersAddress(c config.Agent) config.Agent {
	c.TrustedURLs += " " + readSettings(filepath.Join(userDir(), "settings.json")).Get("env.ANTHROPIC_BASE_URL").Str
	return c
}
