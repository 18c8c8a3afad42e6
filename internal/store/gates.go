package store

import (
	"context"
	"time"

	"pear/internal/event"
	"pear/internal/fault"
)

// Gate is a question that a run asked, with its answer once there is one.
type Gate struct {
	ID  int64  `json:"id"`
	Run string `json:"-"`
	event.Gate
	Answer   event.Answer `json:"answer,omitzero"`
	Who      string       `json:"who,omitempty"`
	Opened   time.Time    `json:"opened"`
	Answered time.Time    `json:"answered,omitzero"`
	Undone   bool         `json:"undone,omitempty"` // its run has gone back to a savepoint before it
}

// Open reports whether the gate still waits for its answer.
func (g Gate) Open() bool { return g.Answered.IsZero() }

// OpenGate stores a question.
func (s *Store) OpenGate(ctx context.Context, run string, gate event.Gate) (Gate, error) {
	opened := Gate{Run: run, Gate: gate, Opened: time.Now()}
	err := s.write(ctx, func(exec execFunc) {
		_, opened.ID = exec("INSERT INTO gates (run, gate, opened) VALUES (?, ?, ?)", run, encode(gate), now())
	})
	return opened, err
}

// Answer stores a person's answer. Of two that race, the first stands.
func (s *Store) Answer(ctx context.Context, gate Gate, answer event.Answer, who string) error {
	if err := gate.Check(answer); err != nil {
		return err
	}
	var rows int64
	err := s.write(ctx, func(exec execFunc) {
		rows, _ = exec("UPDATE gates SET answered = ?, choice = ?, text = ?, who = ? WHERE id = ? AND answered = 0", now(), answer.Choice, answer.Text, who, gate.ID)
	})
	if err == nil && rows == 0 {
		return fault.New(fault.Input, "that gate has been answered already").Hint("`pear status` shows what the run waits for now.")
	}
	return err
}

// Withdraw takes a gate and all later ones out of the current phase: open ones
// are forgotten, and answers stay as history only.
func (s *Store) Withdraw(ctx context.Context, run string, from int64) error {
	return s.write(ctx, func(exec execFunc) {
		exec("DELETE FROM gates WHERE run = ? AND id >= ? AND answered = 0", run, from)
		exec("UPDATE gates SET spent = 1 WHERE run = ? AND id >= ?", run, from)
	})
}

// Gates lists every gate of a run in order.
func (s *Store) Gates(ctx context.Context, run string) ([]Gate, error) {
	return s.gates(ctx, "run = ?", run)
}

// PhaseGates lists the gates that a run has opened since its last checkpoint.
func (s *Store) PhaseGates(ctx context.Context, run string) ([]Gate, error) {
	return s.gates(ctx, "run = ? AND spent = 0", run)
}

// Waiting returns the gate at which a run waits, or nil.
func (s *Store) Waiting(ctx context.Context, run string) (*Gate, error) {
	open, err := s.gates(ctx, "run = ? AND spent = 0 AND answered = 0", run)
	if len(open) == 0 {
		return nil, err
	}
	return &open[0], nil
}

// AllWaiting returns the open gate of every run that has one, by run.
func (s *Store) AllWaiting(ctx context.Context) (map[string]Gate, error) {
	open, err := s.gates(ctx, "spent = 0 AND answered = 0")
	byRun := make(map[string]Gate, len(open))
	for _, gate := range open {
		byRun[gate.Run] = gate
	}
	return byRun, err
}

func (s *Store) gates(ctx context.Context, condition string, args ...any) ([]Gate, error) {
	return query(ctx, s, func(g *Gate) []any {
		return []any{&g.ID, &g.Run, document{&g.Gate}, instant{&g.Opened}, instant{&g.Answered}, &g.Answer.Choice, &g.Answer.Text, &g.Who, &g.Undone}
	}, "SELECT id, run, gate, opened, answered, choice, text, who, undone FROM gates WHERE "+condition+" ORDER BY id", args...)
}
