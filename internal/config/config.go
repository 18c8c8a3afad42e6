// Package config reads Pear's settings from files and the environment.
package config

import (
	_ "embed"
	"time"
)

// Path is the project's configuration file, from the repository's root.
const Path = ".pear/config.toml"

// Example is a commented configuration file that changes nothing.
//
//go:embed example.toml
var Example string

// Config holds every setting. docs/configuration.md describes each.
type Config struct {
	Agent       Agent            `toml:"agent"`
	Models      map[string]Names `toml:"models"`
	Roles       map[string]Role  `toml:"roles"`
	Tests       Tests            `toml:"tests"`
	Checks      Checks           `toml:"checks"`
	Limits      Limits           `toml:"limits"`
	Git         Git              `toml:"git"`
	Worktree    Worktree         `toml:"worktree"`
	Environment Environment      `toml:"environment"`
	Notify      Notify           `toml:"notify"`
	Spiral      Spiral           `toml:"spiral"`
	Eval        Eval             `toml:"eval"`
}

// Agent says which agent takes the steps, and how it is reached.
type Agent struct {
	Name     string   `toml:"name"`
	Command  string   `toml:"command"`
	BaseURL  string   `toml:"base_url"`
	Timeout  Duration `toml:"timeout"`
	Idle     Duration `toml:"idle"`
	Sandbox  string   `toml:"sandbox"`
	Fallback string   `toml:"fallback"` // the agent that works while a usage limit or an outage lasts
	// TrustedURLs holds the addresses that may get a key, with spaces between them. Once
	// loaded, it also holds each base_url that the user gave. A project cannot add to it.
	TrustedURLs string `toml:"trusted_urls"`
}

// Role overrides the agent and tunes the model for one role, or for "default".
type Role struct {
	Agent       string   `toml:"agent"`
	Command     string   `toml:"command"`
	BaseURL     string   `toml:"base_url"`
	Effort      string   `toml:"effort"`
	MaxTokens   int      `toml:"max_tokens"`
	Temperature *float64 `toml:"temperature"`
}

// Tests says how the project's tests run.
type Tests struct {
	// SelectAfter is how long a suite must take for a step to run only the tests that it can affect. Zero is never.
	SelectAfter Duration `toml:"select_after"`
	Timeout     Duration `toml:"timeout"`
	Suites      []Suite  `toml:"suite"`
	// Credentials are the files and folders, such as "~/.aws", that the sandbox would hide from tests and should not.
	Credentials []string `toml:"credentials"`
}

// Suite is one test runner in one folder.
type Suite struct {
	Runner  string            `toml:"runner"`
	Dir     string            `toml:"dir"`
	Command string            `toml:"command"`
	Report  string            `toml:"report"`
	Env     map[string]string `toml:"env"`
	Paths   []string          `toml:"paths"`

	// Only detection sets the rest. Through is the project's own command, which Pear runs and
	// watches, in the folder From or else in Dir. Runner is then only the likeliest.
	Through string `toml:"-" json:",omitempty"`
	From    string `toml:"-" json:",omitempty"`
	// Parts are the suites that it may start, if there are several, the outermost first.
	Parts []Suite `toml:"-" json:",omitempty"`
}

// Checks holds what the referee runs besides the tests.
type Checks struct {
	Commands       []string `toml:"commands"`
	Review         bool     `toml:"review"`
	Mutate         bool     `toml:"mutate"`
	MutationBudget Duration `toml:"mutation_budget"`
}

// Limits bounds what a run may spend. Zero is no limit, except for attempts.
type Limits struct {
	MaxAttempts   int      `toml:"max_attempts"`
	MaxIterations int      `toml:"max_iterations"`
	BudgetUSD     float64  `toml:"budget_usd"`
	MaxTime       Duration `toml:"max_time"`
	ContextTokens int      `toml:"context_tokens"`
}

// Git says what Pear does with accepted work.
type Git struct {
	Commit  bool   `toml:"commit"`
	Push    bool   `toml:"push"`
	Message string `toml:"message"` // a template; see docs/configuration.md
}

// Worktree says how checkouts are prepared.
type Worktree struct {
	Setup       string `toml:"setup"` // for those of --jobs and --worktree
	CopyLimitMB int    `toml:"copy_limit_mb"`
}

// Environment says how a checkout gets its databases and other services.
type Environment struct {
	Prepare string   `toml:"prepare"` // builds an empty database for a tree
	Up      string   `toml:"up"`      // starts a checkout's own services, and prints KEY=value lines
	Down    string   `toml:"down"`
	Shared  []string `toml:"shared"` // the variables whose addresses tests may use as they are
}

// Notify names who is told when a run ends or waits.
type Notify struct {
	Command string `toml:"command"`
	Webhook string `toml:"webhook"`
}

// Spiral holds the settings of pear spiral.
type Spiral struct {
	MaxPasses int      `toml:"max_passes"`
	Pause     []string `toml:"pause"`
	Source    string   `toml:"source"`
	Tests     string   `toml:"tests"`
	Setup     string   `toml:"setup"`
	Build     string   `toml:"build"`
	Test      string   `toml:"test"`
	Lint      string   `toml:"lint"`
	Run       string   `toml:"run"`
}

// Eval holds the settings of pear eval.
type Eval struct {
	Default string `toml:"default"`
	Prompt  string `toml:"prompt"`
}

// Default returns the settings that hold where nothing else is said.
func Default() Config {
	return Config{
		Agent:    Agent{Timeout: Duration{30 * time.Minute}, Idle: Duration{15 * time.Minute}, Sandbox: "auto"},
		Tests:    Tests{SelectAfter: Duration{10 * time.Second}, Timeout: Duration{10 * time.Minute}},
		Checks:   Checks{Review: true},
		Limits:   Limits{MaxAttempts: 3, MaxIterations: 200, ContextTokens: 100_000},
		Git:      Git{Commit: true},
		Worktree: Worktree{CopyLimitMB: 2048},
		Spiral:   Spiral{MaxPasses: 5},
	}
}
