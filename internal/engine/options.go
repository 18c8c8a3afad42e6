package engine

import (
	"time"

	"pear/internal/config"
	"pear/internal/forge"
)

// Options is what the command line said. It is stored with the run, and beats the configuration.
type Options struct {
	Agent         string         `json:"agent,omitempty"`
	Model         string         `json:"model,omitempty"`
	Yes           bool           `json:"yes,omitempty"`
	Holdout       string         `json:"holdout,omitempty"` // an absolute path
	MaxIterations *int           `json:"max_iterations,omitempty"`
	BudgetUSD     *float64       `json:"budget_usd,omitempty"`
	MaxTime       *time.Duration `json:"max_time,omitempty"`
	Review        *bool          `json:"review,omitempty"`
	Issue         string         `json:"issue,omitempty"`        // the address of the issue that the run is for
	PullRequest   bool           `json:"pull_request,omitempty"` // open one when the run ends
	Continues     []string       `json:"continues,omitempty"`    // the runs that this one follows up, the oldest first
	Follow        bool           `json:"follow,omitempty"`       // follow the pull request, once it is open
	Follows       *forge.Address `json:"follows,omitempty"`      // the request that this run follows

	// For evals.
	Isolated bool     `json:"isolated,omitempty"` // without the user's agent notes, hooks and MCP servers
	Hidden   []string `json:"hidden,omitempty"`   // more folders for the sandbox to hide
	Preamble string   `json:"preamble,omitempty"` // added to every role's instructions
}

// Over returns the configuration with the options in force.
func (o Options) Over(c config.Config) config.Config {
	if o.Agent != "" {
		c.UseAgent(o.Agent)
	}
	if o.Model != "" {
		c.UseModel(o.Model)
	}
	if o.Follows != nil {
		c.Git.Commit = true
	}
	if o.Review != nil {
		c.Checks.Review = *o.Review
	}
	if o.MaxIterations != nil {
		c.Limits.MaxIterations = *o.MaxIterations
	}
	if o.BudgetUSD != nil {
		c.Limits.BudgetUSD = *o.BudgetUSD
	}
	if o.MaxTime != nil {
		c.Limits.MaxTime.Duration = *o.MaxTime
	}
	return c
}
