package eval

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"pear/internal/agent"
	"pear/internal/config"
	"pear/internal/event"
	"pear/internal/process"
	"pear/internal/prompt"
	"pear/internal/step"
	"pear/internal/store"
)

// Runner takes batches of trials.
type Runner struct {
	Options
	Store  *store.Store
	Config config.Config
	Agents func(config.Agent) (agent.Agent, error)
	View   event.Viewer
	Root   string   // the project whose own prompt templates apply
	Hidden []string // more folders to keep from agents

	templates files
}

// Options is what the command line says about a batch.
type Options struct {
	Subject, Label string
	Trials, Jobs   int
	Shard          Shard
	Prompt         string // added to the instructions of the build's roles

	Once, NoRed, VisibleTests bool
	Bare                      bool // the agent gets the task alone, in one step, and nothing judges it
	Keep                      bool // leave each trial's folder in place
	Fresh                     bool // start anew, although the same batch was interrupted
	Retry                     bool // go on with the same batch although it ended, for its errors' sake
}

// Run takes the trials of some evals, or those that are left if the same batch
// was interrupted. The batch holds what was done even if there is an error.
func (r *Runner) Run(ctx context.Context, evals []*Eval) (Batch, error) {
	b, err := r.open(ctx, evals)
	if err != nil {
		return Batch{}, err
	}
	lock, err := r.hold(ctx, b)
	if err != nil {
		return Batch{}, err
	}
	defer lock.Release()
	b.Status = store.Running
	if err := cmp.Or(lock.Claim(store.Holder{Run: b.ID, PID: os.Getpid(), Mark: process.Mark()}), b.save(ctx, r.Store)); err != nil {
		return Batch{}, err
	}
	err = r.take(ctx, b, evals)
	if b.Status = store.Done; err != nil {
		b.Status = store.Interrupted
	}
	err = cmp.Or(err, b.save(ctx, r.Store), b.load(ctx, r.Store))
	return b, err
}

// open finds the batch to go on with, or describes a new one.
func (r *Runner) open(ctx context.Context, evals []*Eval) (Batch, error) {
	setup, err := r.setup()
	if err != nil {
		return Batch{}, err
	}
	b := Batch{Header: Header{ID: newID(), Label: r.Label, Subject: r.Subject, Created: time.Now(), Setup: setup, Trials: r.Trials, Shard: r.Shard, Evals: map[string]string{}}}
	for _, e := range evals {
		b.Evals[e.Name] = e.digest()
	}
	earlier, err := headers(ctx, r.Store)
	r.sweep(ctx, earlier)
	i := slices.IndexFunc(earlier, func(old Batch) bool {
		return old.Setup == b.Setup && old.Label == b.Label && old.Trials == b.Trials && old.Shard == b.Shard && maps.Equal(old.Evals, b.Evals)
	})
	if err == nil && i >= 0 && !r.Fresh && (earlier[i].Status == store.Interrupted || earlier[i].Status == store.Done && r.Retry) {
		b = earlier[i]
		err = b.load(ctx, r.Store)
	}
	return b, err
}

// setup checks the agent and the prompts before anything is spent, and describes them.
func (r *Runner) setup() (Setup, error) {
	c := r.Config
	implementer, err := r.Agents(c.AgentFor(step.Implementer))
	if err != nil {
		return Setup{}, err
	}
	if _, err := prompt.Load(r.Root); err != nil {
		return Setup{}, err
	}
	if r.templates, err = readFiles(os.DirFS(r.Root), prompt.Dir); err != nil {
		return Setup{}, err
	}
	s := Setup{Agent: implementer.Describe(), Model: strings.Join(c.ModelsOf(step.Implementer), ","), Once: r.Once, NoRed: r.NoRed, VisibleTests: r.VisibleTests}
	s.Bare, s.Review = r.Bare, c.Checks.Review && !r.Bare
	if r.Prompt != "" || len(r.templates) > 0 {
		s.Prompts = digest(r.Prompt, r.templates)
	}
	settings := []any{c.Limits, c.Agent.Timeout, c.Checks.Mutate}
	roles := []string{step.Planner, step.TestAuthor, step.Implementer}
	if s.Review {
		roles = append(roles, step.Reviewer)
	}
	for _, role := range roles {
		player, tuning := c.AgentFor(role), c.Tuning(role)
		settings = append(settings, player.Name, player.Command, c.ModelsOf(role), tuning.Effort, tuning.MaxTokens)
		if tuning.Temperature != nil {
			settings = append(settings, *tuning.Temperature)
		}
	}
	s.Settings = digest(settings...)
	return s, nil
}

// take runs the trials that the batch still lacks, and stores each as it ends.
func (r *Runner) take(ctx context.Context, b Batch, evals []*Eval) error {
	temp, err := tempDir(b.tempPrefix())
	if err != nil {
		return err
	}
	vault := filepath.Join(temp, "vault")
	defer os.Remove(temp) // Unless it holds trials that were kept.
	defer os.RemoveAll(vault)
	if err := os.Mkdir(vault, 0o700); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.Jobs)
	examiners := map[string]*examiner{}
	for _, e := range evals {
		examiners[e.Name] = newExaminer(ctx, e, vault, r.Config)
	}
	progress := newProgress(r.View, b)
	if sandboxed, _ := process.Sandboxed(ctx, r.Config.Agent.Sandbox); !sandboxed { // Each trial reports the error.
		r.View.Show(event.Event{Kind: event.Warning, Text: "There is no sandbox: an agent that searches this machine can find the hidden tests."})
	}
	for _, slot := range b.lacking() {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			t := &trial{examiner: examiners[slot.name], runner: r, view: progress.begin(slot), result: Result{Name: slot.name, Trial: slot.trial}}
			result, err := t.run(ctx, filepath.Join(temp, digest(slot)))
			if err != nil && ctx.Err() != nil {
				return err
			}
			progress.end(result)
			return cmp.Or(b.save(ctx, r.Store, result), err)
		})
	}
	return group.Wait()
}
