package store

import (
	"context"
	"encoding/json"
)

// Batch is the record of one use of pear eval. Package eval owns its document.
type Batch struct {
	ID       string
	Status   Status
	Document json.RawMessage
}

// Trial is the record of one attempt at an eval.
type Trial struct {
	Eval     string
	N        int
	Document any
}

// SaveBatch stores a batch or its new status, with any trials that have ended.
// A trial replaces an earlier one of its name and number.
func (s *Store) SaveBatch(ctx context.Context, b Batch, trials ...Trial) error {
	return s.write(ctx, func(exec execFunc) {
		exec("INSERT INTO batches (id, status, document) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET status = excluded.status",
			b.ID, string(b.Status), string(b.Document))
		for _, t := range trials {
			exec("INSERT OR REPLACE INTO trials VALUES (?, ?, ?, ?)", b.ID, t.Eval, t.N, encode(t.Document))
		}
	})
}

// Batches lists every batch, newest first.
func (s *Store) Batches(ctx context.Context) ([]Batch, error) {
	batches, err := query(ctx, s, func(b *Batch) []any {
		return []any{&b.ID, &b.Status, document{&b.Document}}
	}, "SELECT id, status, document FROM batches ORDER BY seq DESC")
	for i, b := range batches {
		if b.Status == Running && !s.Live(Run{ID: b.ID, Root: b.ID}) {
			batches[i].Status = Interrupted // It was killed before it could say so.
		}
	}
	return batches, err
}

// LockBatch marks a batch as running for as long as the lock is held.
func (s *Store) LockBatch(ctx context.Context, id string) (*Lock, error) { return s.Lock(ctx, id) }

// Trials decodes the documents of a batch's trials, in order of name and number.
func Trials[T any](ctx context.Context, s *Store, batch string) ([]T, error) {
	return query(ctx, s, func(t *T) []any { return []any{document{t}} }, "SELECT document FROM trials WHERE batch = ? ORDER BY eval, n", batch)
}
