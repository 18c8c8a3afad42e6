package config

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pear/internal/fault"
)

// userFile gives the test a user's configuration of its own.
func userFile(t testing.TB, contents string) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	dir, _ := os.UserConfigDir()
	if err := os.MkdirAll(filepath.Join(dir, "pear"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "pear", "config.toml"), []byte(contents), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestThoseWhoWriteTestsGetTheLastOfTheDefaultModels(t *testing.T) {
	c := Config{Models: map[string]Names{"default": {"small", "large"}, "reviewer": {"own", "other"}}}
	got := []string{c.Model("implementer", 0), c.Model("test-author", 0), c.Model("reviewer", 0)}
	if want := []string{"small", "large", "own"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestVariablesBeatTheProjectWhichBeatsTheUser(t *testing.T) {
	userFile(t, "[limits]\nmax_attempts = 1\nmax_iterations = 1\nbudget_usd = 1\n[models]\nplanner = 'mine'\n[[tests.suite]]\nrunner = 'jest'\n")
	t.Setenv("PEAR_LIMITS_BUDGET_USD", "3.5")
	t.Setenv("PEAR_AGENT_TIMEOUT", "90s")
	t.Setenv("PEAR_MODELS_TEST_AUTHOR", "careful")
	c, err := Parse("[limits]\r\nmax_iterations = 2\r\nbudget_usd = 2\r\n[models]\r\ndefault = ['small', 'large']\r\n[[tests.suite]]\r\nrunner = 'go'\r\n")
	if err != nil {
		t.Fatal(err)
	}
	got := []any{c.Limits.MaxAttempts, c.Limits.MaxIterations, c.Limits.BudgetUSD, c.Agent.Timeout.Duration, c.Tests.Suites,
		c.Model("planner", 0), c.Model("test-author", 0), c.Model("implementer", 0), c.Model("implementer", 5)}
	want := []any{1, 2, 3.5, 90 * time.Second, []Suite{{Runner: "go"}}, "mine", "careful", "small", "large"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSettingsAsPeopleTypeThem(t *testing.T) {
	userFile(t, "[models]\ntest-author = 'mine'")
	t.Setenv("PEAR_GIT_PUSH", "1")
	t.Setenv("PEAR_GIT_COMMIT", "False\r")
	t.Setenv("PEAR_MODELS_PLANNER", "small, large")
	c, err := Parse("[models]\ntest_author = 'small, large'\n[roles.Reviewer]\neffort = 'high'")
	got := []any{err, c.Git, c.Model("planner", 1), c.Model("test-author", 1), c.Tuning("reviewer").Effort}
	if want := []any{nil, Git{Push: true}, "large", "large", "high"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMistakesNameTheirPlace(t *testing.T) {
	userFile(t, "")
	for contents, want := range map[string]string{
		"[agent]\n\nnick = 'claude'":      "config.toml:3: unknown key agent.nick",
		"[agent]\ntimeout = 'soon'":       "config.toml:2",
		"[agent]\ntimeout = 30":           "length of time",
		"[git]\ncommit = 'yes'":           "config.toml:2: this setting takes true or false",
		"[checks]\ncommands = 'make'":     "takes a list",
		"agent = 'claude'":                "under a [heading]",
		"[agent]\nsandbox = 'maybe'":      "agent.sandbox",
		"[limits]\nmax_attempts = 0":      "limits.max_attempts",
		"[limits]\nbudget_usd = nan":      "limits.budget_usd",
		"[limits]\nbudget_usd = inf":      "limits.budget_usd",
		strings.Repeat("a = 1\n", 10_001): "limit of 10000 settings",
		"[[tests.suite]]\ndir = '../x'":   "inside the repository",
	} {
		if _, err := Parse(contents); err == nil || fault.KindOf(err) != fault.Input || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gave %v, want %q", contents, err, want)
		}
	}
}

func TestARoleWithAnotherAgentInheritsNoProgram(t *testing.T) {
	userFile(t, "")
	c, err := Parse("[agent]\nname = 'claude'\ncommand = '/opt/claude'\n[roles.reviewer]\nagent = 'codex'\neffort = 'high'\n[roles.default]\nmax_tokens = 9")
	if err != nil {
		t.Fatal(err)
	}
	if got := c.AgentFor("reviewer"); got.Name != "codex" || got.Command != "" || c.AgentFor("planner").Command != "/opt/claude" {
		t.Errorf("the reviewer has %+v", got)
	}
	if got := c.Tuning("reviewer"); got != (Role{Effort: "high", MaxTokens: 9}) {
		t.Errorf("the reviewer is tuned %+v", got)
	}
	if c.UseAgent("claude"); c.AgentFor("reviewer").Command != "/opt/claude" {
		t.Errorf("--agent left the reviewer with %+v", c.AgentFor("reviewer"))
	}
}

func exampleTurnedOn() []byte {
	return regexp.MustCompile(`(?m)^# (\w+ = |\[)`).ReplaceAll([]byte(Example), []byte("$1"))
}

func TestTheExampleIsValidWithEverySettingOn(t *testing.T) {
	userFile(t, "")
	c, err := Parse(string(exampleTurnedOn()))
	if err != nil || c.Agent.Name != "claude" {
		t.Errorf("got %+v, %v", c.Agent, err)
	}
}

// FuzzOverlay holds that settings are either refused as bad input, or in range.
func FuzzOverlay(f *testing.F) {
	f.Add(exampleTurnedOn(), "PEAR_LIMITS_BUDGET_USD=3.5\nPEAR_MODELS_A=b")
	f.Add([]byte("[roles.a]\ntemperature = 1"), `PEAR_TESTS_SUITE=[{"dir": "a"}]`+"\nPEAR_GIT_PUSH=1\nPEAR_AGENT_IDLE=1s")
	f.Fuzz(func(t *testing.T, data []byte, environ string) {
		c := Default()
		err := c.overlay(Path, string(data))
		if err == nil {
			err = c.overlayEnvironment(strings.Split(environ, "\n"))
		}
		if err == nil && (c.Validate() != nil || c.Agent.Timeout.Duration < 0) {
			t.Errorf("took %+v", c)
		} else if err != nil && (fault.KindOf(err) != fault.Input || fault.HintOf(err) == "") {
			t.Errorf("not an input error with a hint: %v", err)
		}
	})
}
