package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pear/internal/agent/backend"
	"pear/internal/approval"
	"pear/internal/engine"
	"pear/internal/fault"
)

// runFlags are the flags of every command that runs an agent.
type runFlags struct {
	set          *pflag.FlagSet
	agent, model string
	yes, noTUI   bool
	iterations   int
	budget       float64
	time         time.Duration

	// Only some commands set these.
	holdout          string // absolute
	pullRequest      bool
	follow           bool
	issue            string   // an address
	earlier          []string // the runs that a job follows up
	review, noReview bool
}

func addRunFlags(command *cobra.Command) *runFlags {
	f := &runFlags{set: command.Flags()}
	f.set.StringVar(&f.agent, "agent", "", "the agent's `NAME`: "+strings.Join(backend.Names(), ", "))
	f.set.StringVar(&f.model, "model", "", "the model's `NAME`; or several names with commas, cheapest first, to try stronger models after a rejection")
	f.set.BoolVarP(&f.yes, "yes", "y", false, "ask no questions, and approve work that passes Pear's checks")
	f.set.BoolVar(&f.noTUI, "no-tui", false, "print plain lines, without the live view")
	f.set.IntVar(&f.iterations, "max-iterations", 0, "stop after `N` steps (calls to the agent); 0 means no limit (default from the configuration)")
	f.set.Float64Var(&f.budget, "budget", 0, "stop when the agents have cost this many `USD`")
	f.set.DurationVar(&f.time, "max-time", 0, "stop after this `DURATION`, such as 8h; the current step still finishes")
	return f
}

func (f *runFlags) check() error {
	if f.iterations < 0 || !(f.budget >= 0) || f.time < 0 {
		return fault.New(fault.Input, "--max-iterations, --budget and --max-time cannot be negative").Hint("0 is no limit.")
	}
	if f.agent != "" && !slices.Contains(backend.Names(), f.agent) {
		return fault.New(fault.Input, "there is no agent %q", f.agent).Hint("Choose one of: %s.", strings.Join(backend.Names(), ", "))
	}
	return nil
}

// apply lays the flags that were given over a run's options.
func (f *runFlags) apply(o *engine.Options) {
	o.Issue = cmp.Or(f.issue, o.Issue)
	if f.earlier != nil {
		o.Continues = f.earlier
	}
	f.set.Visit(func(flag *pflag.Flag) {
		switch flag.Name {
		case "agent":
			o.Agent = f.agent
		case "model":
			o.Model = f.model
		case "yes":
			o.Yes = f.yes
		case "max-iterations":
			o.MaxIterations = &f.iterations
		case "budget":
			o.BudgetUSD = &f.budget
		case "max-time":
			o.MaxTime = &f.time
		case "pr":
			o.PullRequest = f.pullRequest
		case "follow":
			o.Follow = f.follow
		case "review":
			o.Review = &f.review
		case "no-review":
			o.Review = new(!f.noReview)
		case "holdout":
			o.Holdout = cmp.Or(f.holdout, o.Holdout)
		}
	})
}

func (f *runFlags) options() (o engine.Options) {
	f.apply(&o)
	return o
}

// The flags that several commands share.

func (f *runFlags) addReview(command *cobra.Command) {
	f.set.BoolVar(&f.noReview, "no-review", false, "skip the review, in which another agent looks for bugs")
	f.set.BoolVar(&f.review, "review", false, "review the work, even if the setting checks.review is false")
	command.MarkFlagsMutuallyExclusive("review", "no-review")
}

func (f *runFlags) addFollow() {
	f.set.BoolVar(&f.follow, "follow", false, "watch the pull request, fix its failed checks, and act on review comments")
}

func addAllowFailing(command *cobra.Command, to *bool) {
	command.Flags().BoolVar(to, "allow-failing", false, "accept failing tests that already failed before the run")
}

func addNoRed(command *cobra.Command, to *bool) {
	command.Flags().BoolVar(to, "no-red", false, "skip the step that writes failing tests first")
}

func addUnlock(command *cobra.Command, to *approval.Set) {
	command.Flags().Var(unlockFlag{to}, "unlock", "allow changes to existing tests: a `GLOB` of files, or FILE::TEST for one test (repeatable)")
}

func addTag(command *cobra.Command, to *string) {
	command.Flags().StringVar(to, "tag", "", "in a Task Master file, read the tasks of this `TAG` (default the current tag)")
}

// unlockFlag reads each --unlock into a set of approvals.
type unlockFlag struct{ set *approval.Set }

func (f unlockFlag) Set(written string) error {
	one, err := approval.Parse(written)
	if err != nil {
		return fmt.Errorf("%w. %s", err, approval.Hint)
	}
	*f.set = f.set.With(one)
	return nil
}

func (f unlockFlag) String() string { return strings.Join(f.set.Names(), ", ") }

func (unlockFlag) Type() string { return "stringArray" }
