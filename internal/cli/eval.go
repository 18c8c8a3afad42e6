package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"pear/internal/agent"
	"pear/internal/agent/backend"
	"pear/internal/config"
	"pear/internal/eval"
	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/term"
	"pear/internal/text"
	"pear/internal/workspace"
)

// evalRequest is what the command line asks of pear eval.
type evalRequest struct {
	eval.Options
	*runFlags
	list       bool
	promptFile string
}

func (a *app) evalCommand() *cobra.Command {
	var e evalRequest
	command := &cobra.Command{
		Use:   "eval [NAME|PATH]...",
		Short: "Score an agent, model or prompt on problems with hidden tests",
		Long: "Measure how often an agent, model or prompt solves a problem. An eval is a\n" +
			"problem with tests that the agent never sees. A trial is one run of `pear build`\n" +
			"on an eval, in a new repository. The trials of one command form a batch.\n\n" +
			"You need an agent. NAME is a built-in eval, or \"all\". PATH is an eval's folder,\n" +
			"an Exercism-style exercise, or a folder that holds several of them.\n\n" +
			"Limits such as --budget apply to each trial. After an interruption, run the same\n" +
			"command again to continue.",
		Example: "  pear eval fizzbuzz\n  pear eval all --trials 5 --jobs 4 --model sonnet --label sonnet\n  pear eval all --trials 5 --bare --model sonnet --label bare\n  pear eval compare bare sonnet",
		Args:    cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, args []string) error {
			if e.list {
				return a.listEvals(command.Context(), args)
			}
			return a.evaluate(command.Context(), &e, args)
		},
	}
	e.runFlags = addRunFlags(command)
	flags := command.Flags()
	flags.BoolVar(&e.list, "list", false, "only list the built-in evals, or the evals in the folder that you name")
	flags.IntVar(&e.Trials, "trials", 1, "try each eval `N` times")
	flags.IntVar(&e.Jobs, "jobs", 1, "run up to `N` trials at once")
	flags.TextVar(&e.Shard, "shard", eval.Shard{}, "run one part `I/N` of the trials: 2/3 is the second of three parts")
	flags.BoolVar(&e.Once, "once", false, "stop each trial after one attempt at one task")
	addNoRed(command, &e.NoRed)
	e.addReview(command)
	flags.BoolVar(&e.Bare, "bare", false, "run the agent once, without Pear's workflow and checks, as a baseline")
	for _, other := range []string{"once", "no-red", "review"} {
		command.MarkFlagsMutuallyExclusive("bare", other)
	}
	flags.BoolVar(&e.VisibleTests, "visible-tests", false, "show the agent the hidden tests, for debugging")
	flags.BoolVar(&e.Keep, "no-cleanup", false, "keep each trial's folder")
	flags.StringVar(&e.promptFile, "prompt", "", "add the text of `FILE` to the build's prompts (default from the configuration)")
	flags.StringVar(&e.Label, "label", "", "store the results under this `NAME`, for pear eval show and compare")
	flags.BoolVar(&e.Fresh, "fresh", false, "start from the beginning, instead of continuing an interrupted batch")
	flags.BoolVar(&e.Retry, "retry-errors", false, "repeat only this command's trials that had an environment error, such as an outage")
	command.MarkFlagsMutuallyExclusive("fresh", "retry-errors")
	command.AddCommand(a.evalValidateCommand(), a.evalCopyCommand(), a.evalHistoryCommand(), a.evalShowCommand(),
		a.evalCompareCommand(), a.evalMergeCommand(), a.stripTypesCommand())
	return command
}

// evalHome is where evals find their configuration and keep their results: the
// current repository or, outside one, the current folder and the user's state.
type evalHome struct{ root, state string }

func (a *app) evalHome(ctx context.Context) (evalHome, error) {
	ws, err := a.open(ctx, a.dir)
	if err == nil {
		return evalHome{ws.Root, ws.StateDir()}, nil
	} else if !errors.Is(err, workspace.ErrNoRepository) {
		return evalHome{}, err
	}
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		user, err := os.UserHomeDir()
		if err != nil {
			return evalHome{}, fault.New(fault.Environment, "there is nowhere to keep the results: %w", err).Hint("Set XDG_STATE_HOME, or run in a git repository.")
		}
		state = filepath.Join(user, ".local", "state")
	}
	return evalHome{a.dir, filepath.Join(state, "pear")}, nil
}

// withResults runs a command on the store that holds the results of evals.
func (a *app) withResults(ctx context.Context, command func(evalHome, *store.Store) error) error {
	home, err := a.evalHome(ctx)
	if err != nil {
		return err
	}
	return a.withStore(ctx, home.state, func(s *store.Store) error { return command(home, s) })
}

func (a *app) evaluate(ctx context.Context, e *evalRequest, subjects []string) error {
	if e.Trials < 1 || e.Trials > eval.MaxTrials || e.Jobs < 1 {
		return fault.New(fault.Input, "--trials must be from 1 to %d, and --jobs 1 or more", eval.MaxTrials).Hint("Leave them out for one trial at a time.")
	}
	if err := e.check(); err != nil {
		return err
	}
	return a.withResults(ctx, func(home evalHome, s *store.Store) error {
		c, err := config.Load(home.root)
		if err != nil {
			return err
		}
		evals, err := a.chooseEvals(ctx, home, c, subjects)
		if err != nil {
			return err
		}
		e.Subject = cmp.Or(strings.Join(subjects, " "), c.Eval.Default)
		if e.Prompt, err = a.evalPrompt(home, c, e.promptFile); err != nil {
			return err
		}
		runner := eval.Runner{Options: e.Options, Store: s, Config: e.options().Over(c), Agents: a.evalAgents(home), Root: home.root, Hidden: []string{home.state}}
		return a.runBatch(ctx, &runner, evals, e.noTUI)
	})
}

func (a *app) chooseEvals(ctx context.Context, home evalHome, c config.Config, subjects []string) ([]*eval.Eval, error) {
	switch {
	case len(subjects) > 0:
		return eval.Find(ctx, a.dir, a.secrets(), subjects...)
	case c.Eval.Default != "":
		return eval.Find(ctx, home.root, a.secrets(), c.Eval.Default)
	}
	return nil, fault.New(fault.Input, "no eval was named").Hint("Try `pear eval fizzbuzz` or `pear eval --list`, or set default under [eval] in %s.", config.Path)
}

// evalPrompt reads the user's own prompt, if the flag or the configuration names one.
func (a *app) evalPrompt(home evalHome, c config.Config, flag string) (string, error) {
	path := c.Eval.Prompt
	switch {
	case flag != "":
		path = a.path(flag)
	case path == "":
		return "", nil
	case !filepath.IsAbs(path):
		path = filepath.Join(home.root, path)
	}
	data, err := text.ReadFile(path)
	if err != nil {
		return "", fault.New(fault.Input, "the eval's prompt: %w", err).Hint("--prompt, or prompt under [eval], must be the path of a text file.")
	}
	return strings.TrimSpace(data), nil
}

// evalAgents looks for a relative program where Pear was started, and then at the project's root.
func (a *app) evalAgents(home evalHome) func(config.Agent) (agent.Agent, error) {
	return func(c config.Agent) (agent.Agent, error) {
		found, err := backend.New(c, a.dir)
		if err != nil && home.root != a.dir {
			return backend.New(c, home.root)
		}
		return found, err
	}
}

func (a *app) runBatch(ctx context.Context, runner *eval.Runner, evals []*eval.Eval, plain bool) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	terminal := term.Open(term.Options{In: a.stdin, Out: a.human(), Plain: plain, Stop: stop})
	runner.View = terminal
	batch, err := runner.Run(ctx, evals)
	terminal.Close()
	if batch.ID == "" {
		return err
	}
	printing := a.showBatch(batch)
	switch s := batch.Summary; {
	case err != nil:
		a.say(a.human(), "Run the same command again to go on; finished trials are kept.")
		return err
	case s.Errors > 0 && s.Failed == 0:
		return fault.New(fault.Environment, "the environment spoilt %s", text.Count(s.Errors, "trial")).Hint("Fix the errors above, and add --retry-errors to the same command.")
	case s.Passed < s.Trials:
		return errReported
	}
	return printing
}
