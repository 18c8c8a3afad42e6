package cli

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"pear/internal/process"
	"pear/internal/text"
)

func TestBoundedDocument(t *testing.T) {
	type object = map[string]any
	long := object{"message": "wrong", "detail": strings.Repeat("é<", 5000)}
	wide := object{}
	for n := range 3000 {
		wide[strings.Repeat("k", n%50)+string(rune('一'+n))] = n
	}
	for _, c := range []struct {
		name       string
		document   object
		path, want string
	}{
		{"a short one is whole", object{"findings": make([]int, 100)}, "[findings.#,left_out]", "[100]"},
		{"many findings", object{"verdict": "rejected", "findings": slices.Repeat([]object{long}, 250)}, "[verdict,findings.0.message]", `["rejected","wrong"]`},
		{"nested lists", object{"tasks": []object{{"tests": make([]int, 9000)}}}, "left_out", `{"tasks.tests":8980}`},
		{"many fields", object{"status": "done", "usage": wide}, "status", `"done"`},
		{"a secret", object{"detail": "hunter2hunter2"}, "left_out", ""},
	} {
		short, err := boundedDocument(c.document, text.NewRedactor([]string{"DB_PASSWORD=hunter2hunter2"}))
		encoded, _ := json.Marshal(short)
		if got := gjson.GetBytes(encoded, c.path).Raw; err != nil || len(encoded) > resultLimit || got != c.want {
			t.Errorf("%s: got %s in %d bytes (%v), want %s", c.name, got, len(encoded), err, c.want)
		}
		if strings.Contains(string(encoded), "hunter2") {
			t.Errorf("%s: a secret is shown", c.name)
		}
	}
}

func TestCodexVariables(t *testing.T) {
	for _, c := range []struct{ users, projects, argument, want string }{
		{want: "API_TOKEN=t DB=real"},
		{users: `exclude = ["api_*"]`, want: "DB=real"},
		{users: `filters = {"API_*" = "exclude"}`, want: "DB=real"},
		{users: `include_only = ["DB"]`, want: "DB=real"},
		{users: `ignore_default_excludes = false`, want: "DB=real"},
		{users: `inherit = "core"`},
		{users: "inherit = \"none\"\nset = {DB = \"test\"}", want: "DB=test"},
		{users: `exclude = 1`},
		{projects: `exclude = ["DB"]`, want: "API_TOKEN=t"},
		{projects: `set = {DB = "test", LD_PRELOAD = "x"}`, want: "API_TOKEN=t"},
		{argument: "shell_environment_policy.inherit=core"},
	} {
		home, dir := t.TempDir(), t.TempDir()
		for folder, policy := range map[string]string{home: c.users, dir: c.projects} {
			_ = os.Mkdir(filepath.Join(folder, ".codex"), 0o700) // The write tells.
			if err := os.WriteFile(filepath.Join(folder, ".codex", "config.toml"), []byte("[shell_environment_policy]\n"+policy), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		variables := codexVariables(process.Started{Args: []string{"codex", c.argument}, Environ: []string{"HOME=" + home, "DB=real", "API_TOKEN=t"}}, dir)
		delete(variables, "HOME")
		var got []string
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			got = append(got, name+"="+variables[name])
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v gave %v", c, got)
		}
	}
}
