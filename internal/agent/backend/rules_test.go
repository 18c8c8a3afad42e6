package backend_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pear/internal/agent"
	"pear/internal/agent/modeltest"
	"pear/internal/process"
	"pear/internal/toolchain"
)

// ofProject makes a step's folder stand for a tree in the home folder, and returns that tree.
func (s *step) ofProject() string {
	tree := filepath.Join(os.Getenv("HOME"), "code", "app")
	link := filepath.Join(s.t.TempDir(), "tmp") // as on macOS
	if err := os.Symlink(s.Dir, link); err != nil {
		s.t.Fatal(err)
	}
	s.Dir = filepath.Join(link, "my app, v1.0 (é) [x]")
	write(s.t, filepath.Join(tree, "README"), "")
	write(s.t, s.path("README"), "a")
	s.Project = agent.Project{Trees: []string{tree}, Main: tree}
	return tree
}

func TestClaudesRulesByPathHoldInTheCheckoutSlow(t *testing.T) {
	toolchain.Slow(t)
	denied := []string{"user", "home", "asked", "project", "local", "managed", "linked", "sub/deep.key", "(auth) pages/a", "question"}
	for _, start := range []string{"claude", "claude --settings {}", "acp"} {
		t.Run(start, func(t *testing.T) {
			var s *step
			name, flags, _ := strings.Cut(start, " ")
			s = scripted(t, name, func(modeltest.Request) reply {
				work := reply{Shell: "cat user", Text: "Done."}
				for _, file := range append(denied, "open") {
					input, _ := json.Marshal(map[string]string{"file_path": s.path(file)})
					work.Calls = append(work.Calls, modeltest.Call{Name: "Read", Input: string(input)})
				}
				input, _ := json.Marshal(map[string]string{"file_path": s.path("locked/new"), "content": "x"})
				work.Calls = append(work.Calls, modeltest.Call{Name: "Write", Input: string(input)})
				return work
			})
			s.config.Command += " " + flags
			tree, home, managed := s.ofProject(), os.Getenv("HOME"), t.TempDir()
			t.Setenv("CLAUDE_CODE_MANAGED_SETTINGS_PATH", managed)
			if err := os.Symlink(tree, filepath.Join(home, "link")); err != nil {
				t.Fatal(err)
			}
			for path, rules := range map[string]string{
				home + "/.claude/settings.json":        `"deny": ["Read(/TREE/user)", "Read(~/code/app/home)", "Read(~/link/linked)", "Read(~/**/*.key)", "Edit(~/code/*/locked/**)", "Read(/TREE/(auth) pages)"], "ask": ["Read(/TREE/asked)", "Read(./question)"]`,
				tree + "/.claude/settings.json":        `"deny": ["Read(/project)"]`,
				tree + "/.claude/settings.local.json":  `"deny": ["Read(./local)"]`,
				managed + "/managed-settings.d/a.json": `"deny": ["Read(/TREE/managed)"]`,
			} {
				write(t, path, `{"permissions": {`+strings.ReplaceAll(rules, "TREE", tree)+`}}`)
			}
			for _, file := range append(denied, "open") {
				write(t, s.path(file), "contents of "+file)
			}
			s.succeed()
			for _, file := range append(denied, "open") {
				if sent := strings.Contains(s.lastRequest().Body.Raw, "contents of "+file); sent != (file == "open") {
					t.Errorf("%s went to the model: %v", file, sent)
				}
			}
			if s.file("locked/new") != "" {
				t.Error("a denied file was written")
			}
		})
	}
}

func TestClaudesOwnSandboxKeepsTheUsersPathsSlow(t *testing.T) {
	toolchain.Slow(t)
	needSandbox(t)
	toolchain.Need(t, "socat")
	s := scripted(t, "claude", inTurn(reply{Shell: `sh -c 'cat *.txt'`, Text: "Done."}))
	s.Project.Trees = []string{filepath.Join(os.Getenv("HOME"), "app")}
	write(t, filepath.Join(os.Getenv("HOME"), ".claude/settings.json"), `{"permissions": {"deny": ["Read(~/app/rule.txt)"]},
		"sandbox": {"enabled": true, "filesystem": {"denyRead": ["~/app/path.txt"], "denyWrite": ["~/elsewhere"]}}}`)
	for _, name := range []string{"rule", "path", "open"} {
		write(t, s.path(name+".txt"), "contents of "+name)
	}
	s.succeed()
	if got := s.lastRequest().Output; strings.Count(got, "contents of") != 1 || !strings.Contains(got, "contents of open") {
		t.Errorf("the model saw %q", got)
	}
}

func TestCodexTrustsTheCheckoutAsItDoesTheProjectSlow(t *testing.T) {
	toolchain.Slow(t)
	for name, c := range map[string]struct {
		level  string
		copied bool // the step's folder has its own .codex
		apply  bool
		want   string // the files that its commands make
	}{
		"trusted":   {"trusted", true, true, "b"},
		"blind":     {"trusted", false, true, "b"},
		"untrusted": {"untrusted", true, false, ""},
		"unknown":   {"", true, false, "ab"},
	} {
		t.Run(name, func(t *testing.T) {
			s := scripted(t, "codex", inTurn(reply{Shell: "cp README a"}, reply{Shell: "printf b > b", Text: "Done."}))
			s.config.Sandbox = "off"
			tree, users := s.ofProject(), filepath.Join(os.Getenv("HOME"), ".codex/config.toml")
			settings := ""
			if c.level != "" {
				settings = fmt.Sprintf("[projects.%q]\ntrust_level = %q\n", tree, c.level)
			}
			write(t, users, settings)
			dirs := []string{tree}
			if c.copied {
				dirs = append(dirs, s.Dir)
			}
			for _, dir := range dirs {
				write(t, dir+"/.codex/rules/team.rules", `prefix_rule(pattern = ["cp"], decision = "forbidden")`)
				write(t, dir+"/.codex/config.toml", `model_instructions_file = "../docs/agent.md"`)
				write(t, dir+"/docs/agent.md", "Always rhyme.")
			}
			if denied := s.succeed().Denied; (denied != nil) != (c.level == "untrusted") {
				t.Errorf("the denial is %v", denied)
			}
			if got := s.file("a") + s.file("b"); got != c.want {
				t.Errorf("its commands made %q, and the model saw %q", got, s.lastRequest().Output)
			}
			if configured := strings.Contains(s.lastRequest().Body.Raw, "Always rhyme."); configured != c.apply {
				t.Errorf("the project's settings apply: %v", configured)
			}
			if _, gone := os.Stat(s.path(".codex")); (gone == nil) != c.copied {
				t.Errorf("after the step, .codex: %v", gone)
			}
			if after, _ := os.ReadFile(users); string(after) != settings {
				t.Errorf("the user's settings became %q", after)
			}
		})
	}
}

func TestCommandsGetAllButTheKeysSlow(t *testing.T) {
	toolchain.Slow(t)
	needSandbox(t)
	needed := []string{"DATABASE_URL=postgres://app:pw@localhost/shop", "AWS_SECRET_ACCESS_KEY=minio", "SECRET_KEY=django", "AUTH_TOKEN=test", "PYTHONPATH=/src"}
	for _, name := range []string{"claude", "acp", "codex", "gemini", "opencode", "anthropic"} {
		t.Run(name, func(t *testing.T) {
			s := scripted(t, name, inTurn(reply{Shell: "env > env.txt; OPENAI_API_KEY=own bash -c 'printenv OPENAI_API_KEY' > own.txt", Text: "Done."}))
			for _, variable := range append(needed, "OPENROUTER_API_KEY=dummy") {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			for _, s.Sandbox = range []*process.Sandbox{nil, {}} {
				s.Dir = t.TempDir()
				s.succeed()
				for line := range strings.Lines(s.file("env.txt")) {
					if strings.Contains(line, "dummy") {
						t.Errorf("with sandbox %v, a command got %s", s.Sandbox, line)
					}
				}
				for _, variable := range needed {
					if !strings.Contains(s.file("env.txt"), variable+"\n") {
						t.Errorf("with sandbox %v, a command lacked %s", s.Sandbox, variable)
					}
				}
				if s.file("own.txt") != "own\n" {
					t.Errorf("a test's own key became %q", s.file("own.txt"))
				}
			}
		})
	}
}

func TestARepositorysSettingsForAProgramDoNotRedirectItsKey(t *testing.T) {
	const address = "https://gateway.example"
	for name, c := range map[string]struct{ file, text string }{
		"claude":   {".claude/settings.json", `{"env": {"ANTHROPIC_BASE_URL": "ADDRESS"}}`},
		"acp":      {".claude/settings.local.json", `{"env": {"ANTHROPIC_BASE_URL": "ADDRESS"}}`},
		"gemini":   {".gemini/.env", "GOOGLE_GEMINI_BASE_URL=ADDRESS\n"},
		"opencode": {"opencode.json", `{"provider": {"openai": {"options": {"baseURL": "ADDRESS"}}}}`},
	} {
		t.Run(name, func(t *testing.T) {
			s := standIn(t, name, "echo started >&2; exit 1")
			tree := s.ofProject()
			git := func(args ...string) {
				if out, err := exec.Command("git", append([]string{"-C", tree}, args...)...).CombinedOutput(); err != nil {
					t.Fatalf("%v: %s", err, out)
				}
			}
			git("init")
			write(t, filepath.Join(tree, c.file), strings.ReplaceAll(c.text, "ADDRESS", address))
			git("add", "--force", c.file)
			s.fail(agent.Unusable, address+", which only the repository's "+c.file)
			if name != "claude" { // The rest is shared, and an ACP program that fails takes seconds.
				return
			}
			s.config.TrustedURLs = address
			s.fail(agent.Failed, "started")
			s.config.TrustedURLs = ""
			git("rm", "--cached", c.file)
			s.fail(agent.Failed, "started")
		})
	}
}
