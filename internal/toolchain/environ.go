package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Environ returns a scrubbed environment for a test: a private HOME, a git
// identity, the toolchains' own caches, and no agent on PATH or key to pay one.
func Environ(t testing.TB) []string {
	t.Helper()
	home, _ := os.UserHomeDir()
	cache, _ := os.UserCacheDir()
	environ := []string{
		"HOME=" + t.TempDir(), "PATH=" + withoutAgents(t), "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
		"GORACE=halt_on_error=1 atexit_sleep_ms=0", // A race must fail the test whatever Pear's exit code.
	}
	for name, fallback := range map[string]string{
		"GOCACHE":        filepath.Join(cache, "go-build"),
		"GOPATH":         filepath.Join(home, "go"),
		"CARGO_HOME":     filepath.Join(home, ".cargo"),
		"RUSTUP_HOME":    filepath.Join(home, ".rustup"),
		"PYENV_ROOT":     filepath.Join(home, ".pyenv"),
		"PYTHONUSERBASE": filepath.Join(home, ".local"),
	} {
		if value, ok := os.LookupEnv(name); ok {
			fallback = value
		}
		environ = append(environ, name+"="+fallback)
	}
	return environ
}

// withoutAgents returns PATH, with each folder that holds an agent replaced by
// links to its other programs.
func withoutAgents(t testing.TB) string {
	isAgent := func(entry os.DirEntry) bool {
		return slices.Contains([]string{"claude", "codex", "gemini", "opencode"}, entry.Name())
	}
	dirs := slices.Clone(withoutShims())
	for i, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		if !slices.ContainsFunc(entries, isAgent) {
			continue
		}
		dirs[i] = t.TempDir()
		for _, entry := range slices.DeleteFunc(entries, isAgent) {
			if err := os.Symlink(filepath.Join(dir, entry.Name()), filepath.Join(dirs[i], entry.Name())); err != nil {
				t.Fatal(err)
			}
		}
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}

// withoutShims returns the folders of PATH, with the real Python's ahead of a
// version manager's shims, which take longer to start than Python does.
var withoutShims = sync.OnceValue(func() []string {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	python, _ := exec.LookPath("python3")
	at := slices.Index(dirs, filepath.Dir(python))
	if at < 0 || filepath.Base(dirs[at]) != "shims" {
		return dirs
	}
	program, err := exec.Command(python, "-c", "import sys; print(sys.executable)").Output()
	if err != nil {
		return dirs
	}
	return slices.Insert(dirs, at, filepath.Dir(strings.TrimSpace(string(program))))
})
