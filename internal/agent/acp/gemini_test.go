package acp

import (
	"os"
	"path/filepath"
	"testing"

	"pear/internal/agent"
)

func TestGeminiTrustsAProjectUnlessTheUserSaidOtherwise(t *testing.T) {
	file := filepath.Join(t.TempDir(), "trustedFolders.json")
	t.Setenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH", file)
	t.Setenv("GEMINI_CLI_TRUST_WORKSPACE", "")
	for folders, want := range map[string]bool{
		`{}`:                            true,
		`{"/code/app": "DO_NOT_TRUST"}`: false,
		`{"/code": "DO_NOT_TRUST"}`:     false,
		`{"/code/ap": "DO_NOT_TRUST"}`:  true,
		`{"/code": "DO_NOT_TRUST", "/code/app": "TRUST_FOLDER"}`: true,
	} {
		if err := os.WriteFile(file, []byte(folders), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := geminiTrusts(agent.Request{Project: agent.Project{Trees: []string{"/code/app"}}}); got != want {
			t.Errorf("with %s, it trusts the project: %v", folders, got)
		}
	}
}
