package eval

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/text"
)

// The limits of a batch.
const (
	MaxTrials = 1000
	maxShards = 10_000
)

// Shard is one of several equal parts of a batch. The zero Shard is all of it.
type Shard struct{ Index, Count int }

// MarshalText writes the shard as I/N.
func (s Shard) MarshalText() ([]byte, error) {
	if s.Count == 0 {
		return nil, nil
	}
	return fmt.Appendf(nil, "%d/%d", s.Index, s.Count), nil
}

// UnmarshalText reads I/N, where I counts from 1.
func (s *Shard) UnmarshalText(data []byte) error {
	before, after, _ := strings.Cut(string(data), "/")
	index, _ := strconv.Atoi(strings.TrimSpace(before)) // What is no number is out of range below.
	count, _ := strconv.Atoi(strings.TrimSpace(after))
	if index < 1 || index > count || count > maxShards {
		return fmt.Errorf("a shard is I/N, such as 1/3, with I from 1 to N and N at most %d", maxShards)
	}
	*s = Shard{index, count}
	return nil
}

// slot names a trial.
type slot struct {
	name  string
	trial int
}

// slots lists a batch's trials. They are dealt out to its shards in turn.
func (h Header) slots() (slots []slot) {
	dealt := 0
	for _, name := range slices.Sorted(maps.Keys(h.Evals)) {
		for trial := 1; trial <= h.Trials; trial++ {
			if h.Shard.Count == 0 || dealt%h.Shard.Count == h.Shard.Index-1 {
				slots = append(slots, slot{name, trial})
			}
			dealt++
		}
	}
	return slots
}

// Merge joins all the shards of one batch into a new, whole one.
func Merge(shards []Batch) (Batch, error) {
	first := shards[0]
	whole := Batch{Header: first.Header, Status: store.Done}
	whole.ID, whole.Created, whole.Shard = newID(), time.Now(), Shard{}
	seen := map[int]bool{}
	for _, b := range shards {
		if err := b.fits(first); err != nil {
			return Batch{}, err
		}
		if seen[b.Shard.Index] {
			return Batch{}, fault.New(fault.Input, "shard %d/%d is given twice", b.Shard.Index, b.Shard.Count).Hint("Give each shard once.")
		}
		seen[b.Shard.Index] = true
		whole.Results = append(whole.Results, b.Results...)
	}
	var missing []string
	for index := 1; index <= first.Shard.Count; index++ {
		if !seen[index] {
			missing = append(missing, fmt.Sprintf("%d/%d", index, first.Shard.Count))
		}
	}
	if len(missing) > 0 {
		return Batch{}, fault.New(fault.Input, "%s missing: %s", text.Count(len(missing), "shard"), text.Line(strings.Join(missing, ", "), 200)).Hint("Run what is missing with --shard, and merge again.")
	}
	slices.SortFunc(whole.Results, func(a, b Result) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Trial, b.Trial)) })
	whole.Summary = Summarize(whole.Results)
	return whole, nil
}

// fits checks that a batch is a finished shard of the same work as another.
func (b Batch) fits(other Batch) error {
	setup := b.Setup
	setup.Agent = other.Setup.Agent // Each machine may have a login or server of its own.
	var differs string
	switch {
	case b.Shard.Count == 0:
		return fault.New(fault.Input, "batch %s is not a shard", b.ID).Hint("Merge the results of `pear eval --shard I/N --json`.")
	case b.Shard.Count != other.Shard.Count:
		differs = "number of shards"
	case b.Trials != other.Trials:
		differs = "number of trials"
	case !maps.Equal(b.Evals, other.Evals):
		differs = "evals"
	case setup != other.Setup:
		differs = "agent, model, prompts, limits or flags"
	case len(b.Results) < len(b.slots()):
		return fault.New(fault.Input, "shard %d/%d is unfinished: it has %d of its %s", b.Shard.Index, b.Shard.Count, len(b.Results), text.Count(len(b.slots()), "trial")).Hint("Run its command again to go on.")
	default:
		return nil
	}
	return fault.New(fault.Input, "shards %d/%d and %d/%d differ in their %s", other.Shard.Index, other.Shard.Count, b.Shard.Index, b.Shard.Count, differs).Hint("Run every shard with the same command and configuration.")
}

// lacking lists the trials that have no result, or only an error.
func (b Batch) lacking() []slot {
	settled := map[slot]bool{}
	for _, result := range b.Results {
		settled[slot{result.Name, result.Trial}] = result.Outcome != Errored
	}
	return slices.DeleteFunc(b.slots(), func(s slot) bool { return settled[s] })
}
