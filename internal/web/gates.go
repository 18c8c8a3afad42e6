package web

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/text"
)

// openGate is a gate with all that a person needs to answer it.
type openGate struct {
	store.Gate
	Of      store.Run
	Context []entry // what the run showed just before it asked
	Editor  *editor // for the choices that edit the gate's file
}

type editor struct{ Path, Contents, Version string }

// waits reports whether a run's open gate is for the board to answer. While a
// run is running, it has yet to settle whether it waits or answers for itself.
func waits(run store.Run) bool { return run.Resumable() && run.Status != store.Running }

// waitingRuns lists the runs that wait at a gate, newest first.
func (b *Board) waitingRuns(ctx context.Context) ([]store.Run, error) {
	gates, err := b.store.AllWaiting(ctx)
	if len(gates) == 0 {
		return nil, err
	}
	runs, err := b.store.Runs(ctx)
	return slices.DeleteFunc(runs, func(run store.Run) bool { return gates[run.ID].ID == 0 || !waits(run) }), err
}

func (b *Board) openGates(ctx context.Context) ([]*openGate, error) {
	runs, err := b.waitingRuns(ctx)
	var gates []*openGate
	for _, run := range runs {
		if gate, err := b.openGate(ctx, run); err != nil {
			return nil, err
		} else if gate != nil {
			gates = append(gates, gate)
		}
	}
	return gates, err
}

// openGate returns the gate at which a run waits, or nil.
func (b *Board) openGate(ctx context.Context, run store.Run) (*openGate, error) {
	asked, err := b.store.Gates(ctx, run.ID)
	i := slices.IndexFunc(asked, store.Gate.Open)
	if i < 0 || !waits(run) {
		return nil, err
	}
	gate := &openGate{Gate: asked[i], Of: run}
	var lastAnswer time.Time
	if i > 0 {
		lastAnswer = asked[i-1].Answered
	}
	entries, err := b.transcript(run.ID)
	gate.Context = news(latest(entries, lastAnswer))
	if gate.File != "" {
		if data, err := text.ReadFile(gate.File); err == nil && len(data) <= maxDocument {
			path, _ := b.ws.Rel(gate.File)
			gate.Editor = &editor{path, text.Decode(data), version(data)}
		}
	}
	return gate, err
}

func version(contents []byte) string { return fmt.Sprintf("%x", sha256.Sum256(contents)) }

func (b *Board) answerGate(r *http.Request) (string, error) {
	ctx := context.WithoutCancel(r.Context())
	run, err := b.store.Run(ctx, r.PathValue("run"))
	if err != nil {
		return "", err
	}
	gate, err := b.store.Waiting(ctx, run.ID)
	if err != nil {
		return "", err
	} else if gate == nil || !waits(run) || fmt.Sprint(gate.ID) != r.PathValue("gate") {
		return "", fault.New(fault.Input, "that gate has been answered already").Hint("The run's page shows where it stands now.")
	}
	answer := event.Answer{Choice: field(r, "choice"), Text: strings.TrimSpace(field(r, "text"))}
	if err := gate.Check(answer); err != nil {
		return "", err
	}
	if gate.Choices[slices.Index(gate.Names(), answer.Choice)].Edit && r.PostForm.Has("contents") {
		if err := b.saveEdit(gate.File, field(r, "version"), field(r, "contents")); err != nil {
			return "", err
		}
	}
	if err := b.store.Answer(ctx, *gate, answer, b.ws.Who(ctx)); err != nil {
		return "", err
	}
	return "", b.carryOn(ctx, run)
}

// saveEdit replaces a file, unless it has changed since the page showed it.
func (b *Board) saveEdit(path, shown, contents string) error {
	old, err := text.ReadFile(path)
	if err != nil {
		return err
	} else if version(old) != shown {
		return fault.New(fault.Input, "%s has changed since you began to edit it here", path).Hint("Nothing was saved. Copy your text, and reload the page.")
	}
	if strings.Contains(text.Decode(old), "\r\n") {
		contents = strings.ReplaceAll(contents, "\n", "\r\n")
	}
	return renameio.WriteFile(path, []byte(contents), 0o644, renameio.WithTempDir(b.ws.TempDirFor(path)))
}

// carryOn sees that an answer is taken up. The process that holds the run may
// be waiting for it, or be on its way out; if none takes it, the board resumes the run.
func (b *Board) carryOn(ctx context.Context, answered store.Run) error {
	for range 100 {
		live := b.store.Live(answered)
		run, err := b.store.Run(ctx, answered.ID)
		if err != nil || run.Status != answered.Status || !run.Updated.Equal(answered.Updated) {
			return err
		}
		if !live {
			_, err := b.launcher.start(ctx, []string{"resume"}, run.ID)
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
	return nil // Its terminal is suspended, and will find the answer.
}
