package backend_test

import (
	"path/filepath"
	"strings"
	"testing"

	"pear/internal/agent/backend"
	"pear/internal/agent/modeltest"
	"pear/internal/config"
	"pear/internal/fault"
)

func TestNew(t *testing.T) {
	for name, c := range map[string]struct {
		config    config.Agent
		installed string
		environ   string
		fault     fault.Kind
		want      string // in the description, or in the error
	}{
		"nothing":           {fault: fault.Environment, want: "no agent found"},
		"claude first":      {installed: "claude codex", want: "claude, paid by the login that Claude Code has saved"},
		"key over login":    {installed: "claude", environ: "ANTHROPIC_API_KEY=dummy", want: "ANTHROPIC_API_KEY, not by a subscription"},
		"codex":             {installed: "codex", environ: "OPENAI_API_KEY=dummy", want: "codex, paid by the login that Codex has saved"},
		"anthropic key":     {environ: "ANTHROPIC_API_KEY=dummy", want: "anthropic, paid by the API key in ANTHROPIC_API_KEY"},
		"openai key":        {environ: "OPENAI_API_KEY=dummy", want: "openai at api.openai.com, paid by"},
		"gemini":            {installed: "gemini opencode", want: "gemini: gemini"},
		"opencode":          {installed: "opencode", want: "opencode: opencode"},
		"a command":         {config: config.Agent{Command: "cd . && echo hi"}, installed: "claude", want: "command: cd . && echo hi"},
		"a local server":    {config: config.Agent{BaseURL: "http://me:pw@localhost:8080"}, want: "openai at localhost:8080, with no key"},
		"unknown name":      {config: config.Agent{Name: "cluade"}, fault: fault.Input, want: `unknown agent "cluade"`},
		"no scheme":         {config: config.Agent{Name: "openai", BaseURL: "localhost:8080"}, fault: fault.Input, want: "not a web address"},
		"no command":        {config: config.Agent{Name: "acp"}, fault: fault.Input, want: "no program"},
		"not installed":     {config: config.Agent{Name: "Claude"}, fault: fault.Environment, want: "claude is not on PATH"},
		"no such script":    {config: config.Agent{Command: "A=1 ./gone.sh"}, fault: fault.Environment, want: "gone.sh does not exist"},
		"not a program":     {config: config.Agent{Command: "./"}, fault: fault.Environment, want: "not executable"},
		"no key, in a .env": {config: config.Agent{Name: "anthropic"}, fault: fault.Environment, want: "no API key"},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			write(t, filepath.Join(root, ".env"), "ANTHROPIC_API_KEY=dummy\n")
			for program := range strings.FieldsSeq(c.installed) {
				write(t, filepath.Join(root, "bin", program), "#!/bin/sh\n")
			}
			modeltest.Setenv(t, append(strings.Fields(c.environ), "PATH="+filepath.Join(root, "bin")))
			a, err := backend.New(c.config, root)
			if err != nil {
				if fault.KindOf(err) != c.fault || !strings.Contains(err.Error(), c.want) || fault.HintOf(err) == "" {
					t.Errorf("got error %q of kind %d, with hint %q", err, fault.KindOf(err), fault.HintOf(err))
				}
			} else if c.fault != 0 || !strings.Contains(a.Describe(), c.want) {
				t.Errorf("got %q", a.Describe())
			}
		})
	}
}
