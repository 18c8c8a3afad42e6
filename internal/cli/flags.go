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
	f.set.StringVar(&f.model, "model", "", "the model's `NAME` for every role, or several with commas, cheapest first")
	f.set.BoolVarP(&f.yes, "yes", "y", false, "approve what the referee accepts, and skip questions")
	f.set.BoolVar(&f.noTUI, "no-tui", false, "print plain lines, without the live view")
	f.set.IntVar(&f.iterations, "max-iterations", 0, "stop after `N` agent steps; 0 is no limit (default from the configuration)")
	f.set.Float64Var(&f.budget, "budget", 0, "stop once this many `USD` are spent")
	f.set.DurationVar(&f.time, "max-time", 0, "start no step after this `DURATION`, such as 8h")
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
	f.set.BoolVar(&f.noReview, "no-review", false, "leave out the review, in which a fresh agent tries to break the work")
	f.set.BoolVar(&f.review, "review", false, "review the work, although checks.review is false")
	command.MarkFlagsMutuallyExclusive("review", "no-review")
}

func (f *runFlags) addFollow() {
	f.set.BoolVar(&f.follow, "follow", false, "then work on the pull request's failed checks and review comments, until it is green")
}

func addAllowFailing(command *cobra.Command, to *bool) {
	command.Flags().BoolVar(to, "allow-failing", false, "let tests that fail already go on failing")
}

func addNoRed(command *cobra.Command, to *bool) {
	command.Flags().BoolVar(to, "no-red", false, "leave out the test author's step")
}

func addUnlock(command *cobra.Command, to *approval.Set) {
	command.Flags().Var(unlockFlag{to}, "unlock", "let the test author change the tests that match `GLOB`, or the one test FILE::TEST (repeatable)")
}

func addTag(command *cobra.Command, to *string) {
	command.Flags().StringVar(to, "tag", "", "the `TAG` of a Task Master file (default its current one)")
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
