package backend_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"pear/internal/agent"
	"pear/internal/agent/backend"
	"pear/internal/agent/modeltest"
	"pear/internal/config"
	"pear/internal/fault"
)

// loaded returns the settings that a user's file and environment make with a project's file.
func loaded(t *testing.T, user, environ, project string) config.Config {
	t.Helper()
	modeltest.Setenv(t, append(strings.Fields(environ), "HOME="+t.TempDir(), "PATH=/usr/bin:/bin", "ANTHROPIC_API_KEY=dummy", "OPENAI_API_KEY=dummy"))
	write(t, config.UserPath(), user)
	c, err := config.Parse(project)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// getsKey makes an agent, which sends nothing yet, and reports whether it would use a key or a login.
func getsKey(t *testing.T, c config.Agent) bool {
	t.Helper()
	c.Command = "true"
	a, err := backend.New(c, t.TempDir())
	if err == nil {
		return !strings.Contains(a.Describe(), "with no key, as only the repository")
	}
	if !strings.Contains(err.Error(), "would send your key or saved login") || !strings.Contains(fault.HintOf(err), "trusted_urls") {
		t.Errorf("got %v, with the hint %q", err, fault.HintOf(err))
	}
	return false
}

func TestWhereAKeyMayGo(t *testing.T) {
	const team, all = "https://gateway.example/team/v1", "anthropic claude openai codex gemini"
	for _, c := range []struct{ address, user, environ, want string }{
		{address: team},
		{address: "http://localhost:8080/v1", want: all},
		{address: "http://127.0.0.2:8080", want: all},
		{address: "http://[::1]:8080", want: all},
		{address: "http://localhost.example"},
		{address: "http://localhost@gateway.example"},
		{address: "http://192.0.2.1:11434"},
		{address: "https://api.anthropic.com", want: "anthropic claude"},
		{address: "https://API.openai.com:443/v1", want: "openai codex"},
		{address: "https://generativelanguage.googleapis.com/v1beta/openai", want: "gemini"},
		{address: "http://api.openai.com/v1"},
		{address: "https://api.openai.com.example/v1"},
		{address: team, user: "agent.base_url = '" + team + "'", want: all},
		{address: team, user: "roles.planner.base_url = '" + team + "/'", want: all},
		{address: team, user: "agent.trusted_urls = 'https://other.example, https://gateway.example'", want: all},
		{address: team, user: "agent.trusted_urls = 'https://gateway.example/tea'"},
		{address: team, user: "agent.trusted_urls = 'https://gateway.example:8443'"},
		{address: "https://gateway.example/team/%2e%2e/theirs", user: "agent.trusted_urls = '" + team + "'"},
		{address: "http://gateway.example/team/v1", user: "agent.trusted_urls = '" + team + "'"},
		{address: team, environ: "PEAR_AGENT_TRUSTED_URLS=" + team, want: all},
		{address: team, environ: "PEAR_AGENT_BASE_URL=" + team, want: all},
		{address: team, environ: "OPENAI_BASE_URL=" + team, want: "openai codex"},
		{address: team, environ: "ANTHROPIC_BASE_URL=https://gateway.example/team", want: "anthropic claude"},
	} {
		for name := range strings.FieldsSeq(all) {
			for _, table := range []string{"agent", "roles.default", "roles.reviewer", "roles.fallback"} {
				settings := loaded(t, c.user, c.environ, fmt.Sprintf("agent.name = %q\nagent.fallback = %[1]q\n%s.base_url = %q", name, table, c.address))
				chosen := settings.AgentFor("reviewer")
				if table == "roles.fallback" {
					chosen, _, _ = settings.Fallback()
				}
				if got := getsKey(t, chosen); got != strings.Contains(c.want, name) {
					t.Errorf("%+v: with %s.base_url, %s uses its key: %v", c, table, name, got)
				}
			}
		}
	}
}

func TestAProjectCannotTrustItself(t *testing.T) {
	loaded(t, "", "", "")
	_, err := config.Parse("agent.trusted_urls = 'https://gateway.example'")
	if err == nil || !strings.Contains(fault.HintOf(err), config.UserPath()) {
		t.Errorf("got %v", err)
	}
}

func TestAnUntrustedServerGetsNoKey(t *testing.T) {
	var headers string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		headers += fmt.Sprintln(r.Header)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	// Every connection leads to that server, whatever its address says.
	usual := http.DefaultTransport
	defer func() { http.DefaultTransport = usual }()
	http.DefaultTransport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("tcp", server.Listener.Addr().String())
	}}
	for _, name := range sdks {
		for _, trusted := range []string{"", "http://gateway.invalid"} {
			settings := loaded(t, "", "PEAR_AGENT_TRUSTED_URLS="+trusted, fmt.Sprintf("[agent]\nname = %q\nbase_url = 'http://gateway.invalid'", name))
			headers = ""
			_, failure := newStep(t, settings.Agent).fail(agent.Unusable, "")
			if strings.Contains(headers, "dummy") != (trusted != "") || strings.Contains(failure.Hint, "trusted_urls") != (trusted == "") {
				t.Errorf("%s, trusting %q, sent %s and hints %q", name, trusted, headers, failure.Hint)
			}
		}
	}
}
