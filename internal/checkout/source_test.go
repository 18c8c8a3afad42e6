package checkout

import (
	"os"
	"path/filepath"
	"testing"

	"pear/internal/process"
)

func TestOnlyWholePathsMove(t *testing.T) {
	for text, want := range map[string]string{
		"#!/me/app/.venv/bin/python":                "#!/copy/me/app/.venv/bin/python",
		"/me/app:/me/app/src":                       "/copy/me/app:/copy/me/app/src",
		"DB=sqlite:////me/app/dev.db":               "DB=sqlite:////copy/me/app/dev.db",
		"/me/app2 /me/app.old /me/appé /not/me/app": "/me/app2 /me/app.old /me/appé /not/me/app",
		"\x00/me/app":                               "\x00/me/app",
	} {
		if got := string(moveInText([]byte(text), []move{{"/me/app", "/copy/me/app"}})); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestPnpmIsToldItsStore(t *testing.T) {
	for _, installed := range []string{
		"skipped: []\nstoreDir: /me/my store/v3\nvirtualStoreDir: .pnpm\n",
		"{\n  \"storeDir\": \"/me/my store/v10\",\n  \"virtualStoreDir\": \".pnpm\"\n}",
	} {
		c := &Checkout{Dir: t.TempDir()}
		_ = os.Mkdir(filepath.Join(c.Dir, "node_modules"), 0o755)
		_ = os.WriteFile(filepath.Join(c.Dir, "node_modules", ".modules.yaml"), []byte(installed), 0o644)
		if got := process.Getenv(c.Environ(), "npm_config_store_dir"); got != "/me/my store" {
			t.Errorf("the store is %q, from %q", got, installed)
		}
	}
}
