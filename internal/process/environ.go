package process

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

var (
	// nesting is set by a surrounding Claude Code or git hook, and would make a
	// child refuse to start or work on the wrong repository.
	nesting   = regexp.MustCompile(`^(CLAUDECODE|CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|SESSION_ID|CHILD_SESSION|EXECPATH)|GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR))=`)
	modelKeys = regexp.MustCompile(`^((ANTHROPIC|OPENAI|AZURE_OPENAI|CODEX|OPENROUTER|GEMINI)_(API_KEY|AUTH_TOKEN)|CLAUDE_CODE_OAUTH_TOKEN|AWS_BEARER_TOKEN_BEDROCK)=`)
)

// Getenv returns a variable's value in an environment. Of two entries the later counts, as it does for a child.
func Getenv(environ []string, name string) string {
	for _, variable := range slices.Backward(environ) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

// AgentEnviron returns the environment for an agent, which needs its key.
func AgentEnviron() []string { return slices.DeleteFunc(os.Environ(), nesting.MatchString) }

// Environ returns the environment for every other program: no model keys.
func Environ() []string { return slices.DeleteFunc(AgentEnviron(), modelKeys.MatchString) }
