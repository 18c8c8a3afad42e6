package claude

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"

	"github.com/tidwall/gjson"

	"pear/internal/agent"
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
	home, _ := os.UserHomeDir()
	data, _ := text.ReadFile(filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")), "settings.json")) // Most users need none.
	pick := func(from gjson.Result, names *regexp.Regexp) map[string]any {
		picked := map[string]any{}
		for name, value := range from.Map() {
			if names.MatchString(name) {
				picked[name] = value.Value()
			}
		}
		return picked
	}
	users := gjson.Parse(text.Decode(data))
	kept := pick(users, loginSetting)
	kept["env"] = pick(users.Get("env"), loginVariable)
	return kept
}
