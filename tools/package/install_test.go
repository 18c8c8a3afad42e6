package main

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"pear/internal/toolchain"
)

// TestPackagesSlow installs each package as a user would, in a project of its own.
// With PEAR_PACKAGES, it tries the packages in that folder, and builds none.
func TestPackagesSlow(t *testing.T) {
	toolchain.Slow(t)
	dist := os.Getenv("PEAR_PACKAGES")
	if dist == "" {
		dist = t.TempDir()
		if err := run(dist, runtime.GOARCH, "v1.2.3-rc.1"); err != nil {
			t.Fatal(err)
		}
	}
	t.Run("wheel", func(t *testing.T) {
		p := newSample(t, dist)
		p.sh(0, `python3 -m venv .venv && .venv/bin/pip install --quiet --no-index "$DIST"/*.whl`)
		p.tryCommand(".venv/bin/pear")
		p.tryHook(". .venv/bin/activate && pear")
	})
	t.Run("npm", func(t *testing.T) {
		p := newSample(t, dist)
		p.sh(0, `npm install --offline --no-save --no-audit "$DIST"/*.tgz`)
		p.tryCommand("node_modules/.bin/pear")
		p.tryHook("npx --offline --no -- pear")
	})
	t.Run("archive", func(t *testing.T) {
		p := newSample(t, dist)
		p.sh(0, `(cd "$DIST" && shasum -a 256 -c ./*.sha256) && tar -xzf "$DIST"/*.tar.gz -C "$HOME" --strip-components=1`)
		p.sh(0, `cd && ls docs/install.md man/man1/pear.1 completions/_pear && ./pear --version | grep ' v[0-9]'`)
		p.demandStatic(strings.TrimSpace(p.sh(0, `echo "$HOME/pear"`)))
	})
	t.Run("action", func(t *testing.T) { newSample(t, dist).tryAction() })
}

// sample is a Node project with one passing test, outside Pear's source.
type sample struct {
	*testing.T
	dir string
	env []string
}

const sampleTest = `require("node:test")("adds", async () => {
  if (process.env.STALL) {
    require("node:fs").writeFileSync(process.env.STALL, "started");
    await new Promise((resolve) => setTimeout(resolve, 600000));
  }
  require("node:assert").equal(require("./sum.js")(2, 3), 5);
});
`

const breakSum = `echo 'module.exports = (a, b) => a - b;' > sum.js`

func newSample(t *testing.T, dist string) sample {
	for _, program := range []string{"node", "npm", "python3", "shasum"} {
		toolchain.Need(t, program)
	}
	p := sample{t, filepath.Join(t.TempDir(), "my shop"), toolchain.Environ(t)}
	p.env = append(p.env, "DIST="+dist, "TMPDIR="+t.TempDir(), "SAMPLE_TEST="+sampleTest)
	if err := os.MkdirAll(filepath.Join(p.dir, "sub"), 0o755); err != nil {
		t.Fatal(err)
	}
	p.sh(0, `
		echo '{"name": "shop", "scripts": {"test": "node --test"}}' > package.json
		echo 'module.exports = (a, b) => a + b;' > sum.js
		printf %s "$SAMPLE_TEST" > sum.test.js
		printf '.venv\nnode_modules\n' > .gitignore
		git init -q -b main && git add . && git commit -qm Start`)
	return p
}

func (p sample) command(line string, env ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.Context(), "/bin/sh", "-ec", line)
	cmd.Dir, cmd.Env = p.dir, slices.Concat(p.env, env)
	return cmd
}

// sh demands an exit code of a command line, and returns what that printed.
func (p sample) sh(code int, line string, env ...string) string {
	p.Helper()
	cmd := p.command(line, env...)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		p.Fatalf("%s: want exit code %d, got %v:\n%s", line, code, err, output)
	}
	return string(output)
}

func (p sample) demand(output, words string) {
	p.Helper()
	if !strings.Contains(output, words) {
		p.Errorf("want %q in:\n%s", words, output)
	}
}

// tryCommand sees that exit codes and signals reach their ends.
func (p sample) tryCommand(pear string) {
	p.sh(0, `echo '// Adds.' >> sum.js`)
	p.demand(p.sh(0, pear+" check"), "1 passed")
	p.sh(2, pear+" check --no-such-flag")
	p.sh(0, breakSum)
	p.demand(p.sh(1, pear+" check"), "rejected")
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		p.sh(0, fmt.Sprintf(`echo '// %s' >> sum.js`, signal))
		p.interrupt(pear+" check", signal)
	}
	p.sh(0, "git checkout sum.js")
}

// interrupt demands that Pear itself handles a signal that comes while a test runs.
func (p sample) interrupt(line string, signal syscall.Signal) {
	started := filepath.Join(p.TempDir(), "started")
	cmd := p.command("exec "+line, "STALL="+started)
	if err := cmd.Start(); err != nil {
		p.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for _, err := os.Stat(started); err != nil; _, err = os.Stat(started) {
		select {
		case err := <-ended:
			p.Fatalf("%s ended before its test began: %v", line, err)
		case <-time.After(50 * time.Millisecond):
		}
	}
	err := errors.Join(cmd.Process.Signal(signal), <-ended)
	if cmd.ProcessState.ExitCode() != 130 {
		p.Errorf("after the signal %q, want exit code 130, got %v", signal, err)
	}
}

// tryHook installs hooks with Pear on PATH, and runs them without, in another folder of a project that has moved.
func (p sample) tryHook(pear string) {
	p.sh(0, pear+" hook install && "+pear+" hook install --agent codex && git add . && git commit -qm Hooks")
	moved := p.dir + " moved"
	if err := os.Rename(p.dir, moved); err != nil {
		p.Fatal(err)
	}
	p.dir = moved
	for _, settings := range []string{".claude/settings.json", ".codex/hooks.json"} {
		hook := gjson.Get(p.sh(0, "cat "+settings), "hooks.Stop.0.hooks.0.command").Str
		send := func(event string) string {
			return p.sh(0, `cd sub; echo "$EVENT" | `+cmp.Or(hook, "false"), fmt.Sprintf(`EVENT={"hook_event_name": %q, "session_id": %q}`, event, settings))
		}
		send("SessionStart")
		send("UserPromptSubmit")
		p.sh(0, breakSum)
		if answer := send("Stop"); gjson.Get(answer, "decision").Str != "block" {
			p.Errorf("%s let a broken test pass: %s", hook, answer)
		}
		p.sh(0, "git checkout sum.js")
	}
}

func (p sample) demandStatic(binary string) {
	if runtime.GOOS != "linux" {
		return
	}
	file, err := elf.Open(binary)
	if err != nil {
		p.Fatal(err)
	}
	defer file.Close()
	if libraries, err := file.ImportedLibraries(); len(libraries) > 0 || err != nil {
		p.Errorf("the binary needs %q: %v", libraries, err)
	}
}
