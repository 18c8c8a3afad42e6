package eval

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pear/internal/fault"
	"pear/internal/store"
)

// Batch is one use of pear eval: some trials of some evals, under one set-up.
// Its JSON is what `pear eval --json` prints, and what Compare and Merge take.
type Batch struct {
	Header
	Status  store.Status `json:"status"`  // running, interrupted or done
	Results []Result     `json:"results"` // in order of name and trial
	Summary Summary      `json:"summary"`
}

// Header says what a batch set out to do.
type Header struct {
	ID      string    `json:"id"`
	Label   string    `json:"label,omitempty"`
	Subject string    `json:"subject"` // the names or paths that were given
	Created time.Time `json:"created"`
	Setup   Setup     `json:"setup"`
	Trials  int       `json:"trials"` // of each eval
	Shard   Shard     `json:"shard,omitzero"`
	// Evals holds a digest of each eval by its name, those of other shards included.
	Evals map[string]string `json:"evals"`
}

// Setup is what a batch measures.
type Setup struct {
	Agent        string `json:"agent"` // the implementer's, with the login or server that it uses
	Model        string `json:"model,omitempty"`
	Prompts      string `json:"prompts,omitempty"` // a digest of the user's own, if there are any
	Settings     string `json:"settings"`          // a digest of the agents, models, tuning and limits
	Once         bool   `json:"once,omitempty"`
	NoRed        bool   `json:"no_red,omitempty"`
	VisibleTests bool   `json:"visible_tests,omitempty"`
	Review       bool   `json:"review,omitempty"`
	Bare         bool   `json:"bare,omitempty"`
}

// String describes the set-up on one line.
func (s Setup) String() string {
	parts := []string{s.Agent, s.Model}
	for _, flag := range []struct {
		set   bool
		words string
	}{
		{s.Prompts != "", "prompts " + s.Prompts},
		{s.Review, "with review"},
		{s.Bare, "--bare"},
		{s.Once, "--once"},
		{s.NoRed, "--no-red"},
		{s.VisibleTests, "--visible-tests"},
	} {
		if flag.set {
			parts = append(parts, flag.words)
		}
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// Batches lists the stored batches, newest first, each with its results and summary.
func Batches(ctx context.Context, s *store.Store) ([]Batch, error) {
	batches, err := headers(ctx, s)
	for i := 0; err == nil && i < len(batches); i++ {
		err = batches[i].load(ctx, s)
	}
	return batches, err
}

// Load returns the stored batch with an id, or the newest with a label.
func Load(ctx context.Context, s *store.Store, name string) (Batch, error) {
	batches, err := headers(ctx, s)
	i := slices.IndexFunc(batches, func(b Batch) bool { return b.ID == name || b.Label == name && name != "" })
	if err != nil || i < 0 {
		return Batch{}, cmp.Or[error](err, fault.New(fault.Input, "there is no batch %q", name).Hint("`pear eval history` lists their ids and labels. A file from `pear eval --json` will do too."))
	}
	err = batches[i].load(ctx, s)
	return batches[i], err
}

// headers lists the stored batches without their results.
func headers(ctx context.Context, s *store.Store) ([]Batch, error) {
	records, err := s.Batches(ctx)
	batches := make([]Batch, len(records))
	for i, record := range records {
		batches[i].Status = record.Status
		err = cmp.Or(err, json.Unmarshal(record.Document, &batches[i].Header))
	}
	return batches, err
}

func (b *Batch) load(ctx context.Context, s *store.Store) (err error) {
	b.Results, err = store.Trials[Result](ctx, s, b.ID)
	b.Summary = Summarize(b.Results)
	return err
}

// Save stores the batch with all its results.
func (b Batch) Save(ctx context.Context, s *store.Store) error { return b.save(ctx, s, b.Results...) }

func (b Batch) save(ctx context.Context, s *store.Store, results ...Result) error {
	document, err := json.Marshal(b.Header)
	if err != nil {
		return err
	}
	trials := make([]store.Trial, len(results))
	for i, result := range results {
		trials[i] = store.Trial{Eval: result.Name, N: result.Trial, Document: result}
	}
	return s.SaveBatch(ctx, store.Batch{ID: b.ID, Status: b.Status, Document: document}, trials...)
}

// newID is long enough for batches from many machines to meet.
func newID() string { return strings.ToLower(rand.Text()[:8]) }

// Parse reads a batch from what `pear eval --json` printed.
func Parse(name, source string) (b Batch, err error) {
	if err = json.Unmarshal([]byte(source), &b); err == nil {
		err = b.check()
	}
	if err != nil {
		return Batch{}, fault.New(fault.Input, "%s is not the result of an eval: %w", name, err).Hint("Make it with `pear eval … --json > FILE`, which leaves standard error out.")
	}
	b.Summary = Summarize(b.Results)
	return b, nil
}

func (b Batch) check() error {
	if b.ID == "" || len(b.Evals) == 0 || b.Trials < 1 || b.Trials > MaxTrials {
		return errors.New("it does not say which trials were run")
	}
	open := map[slot]bool{}
	for _, s := range b.slots() {
		open[s] = true
	}
	for _, r := range b.Results {
		if !open[slot{r.Name, r.Trial}] {
			return fmt.Errorf("trial %d of %s is there twice, or does not belong", r.Trial, r.Name)
		}
		if r.Passed != (r.Outcome == Passed) || !r.Scored() && r.Outcome != Errored && r.Outcome != Untested {
			return fmt.Errorf("trial %d of %s has no clear outcome", r.Trial, r.Name)
		}
		delete(open, slot{r.Name, r.Trial})
	}
	return nil
}
