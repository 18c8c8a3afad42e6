package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/store"
	"pear/internal/text"
)

// maxArgument is safely below what systems allow for one argument.
const maxArgument = 100 << 10

// launcher runs pear's commands as children of the board. With no terminal,
// a run stops at each gate, and the board resumes it once that is answered.
type launcher struct {
	program, root string
	store         *store.Store

	mu       sync.Mutex
	children map[*child]string // with the run that each drives, once that is known
}

type child struct {
	stop  context.CancelFunc
	ended chan struct{}
	// These are set before ended is closed.
	err      error
	document []byte
}

// start runs a command, with a person's words as its last arguments. It returns
// as soon as the command drives a run, with that run's id, or else once it ends.
func (l *launcher) start(ctx context.Context, command []string, words ...string) (string, error) {
	if slices.ContainsFunc(slices.Concat(command, words), func(word string) bool { return len(word) > maxArgument || strings.ContainsRune(word, 0) }) {
		return "", fault.New(fault.Input, "the text is longer than %d KiB, or holds a NUL byte", maxArgument>>10).Hint("Save it in a file of the project, and give that file's path.")
	}
	before, err := l.store.Runs(ctx)
	if err != nil {
		return "", err
	}
	others := slices.DeleteFunc(before, func(run store.Run) bool { return !l.store.Live(run) })
	began := time.Now().Truncate(time.Millisecond)
	isOurs := func(run store.Run) bool {
		return !run.Updated.Before(began) && !slices.ContainsFunc(others, func(other store.Run) bool { return other.ID == run.ID })
	}
	c := l.spawn(ctx, command, words)
	for ticks := time.Tick(50 * time.Millisecond); ; {
		select {
		case <-c.ended:
			run, _, err := l.store.Latest(ctx, isOurs)
			if run.Error != "" { // Its page says what went wrong.
				return run.ID, nil
			}
			return run.ID, cmp.Or(c.err, err)
		case <-ticks:
			if run, found, err := l.store.Latest(ctx, isOurs); err != nil || found && run.Status == store.Running {
				l.name(c, run.ID)
				return run.ID, err
			}
		}
	}
}

// finish runs a command that drives no run, and returns its JSON document.
func (l *launcher) finish(ctx context.Context, command []string, words ...string) ([]byte, error) {
	c := l.spawn(ctx, command, words)
	<-c.ended
	return c.document, cmp.Or(c.err, reported(c.document)) // It has no gate at which to wait.
}

// spawn starts a child that outlives the request, but not the board.
func (l *launcher) spawn(ctx context.Context, command, words []string) *child {
	args := slices.Concat([]string{l.program}, command, []string{"--json", "--"}, words)
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	c := &child{stop: stop, ended: make(chan struct{})}
	l.name(c, "")
	go func() {
		defer close(c.ended)
		defer stop()
		var document bytes.Buffer
		var said process.Output
		result, err := process.Run(ctx, process.Command{
			Args: args, Dir: l.root, Env: process.AgentEnviron(), Stdout: &document, Stderr: &said,
			Grace: time.Minute, // to end its own agent, and roll the step back
		})
		c.document = document.Bytes()
		c.err = cmp.Or(err, failure(result, c.document, said.String()))
	}()
	return c
}

// failure reads a command's error from its exit code and its JSON document.
func failure(result process.Result, document []byte, said string) error {
	const waiting, interrupted = 3, 130
	if result.OK() || result.ExitCode == waiting || result.ExitCode == interrupted {
		return nil
	}
	if err := reported(document); err != nil {
		return err
	}
	return fault.New(fault.NotDone, "%s", cmp.Or(text.Clip(said, 4000), "pear ended without a word"))
}

// reported returns the error in a command's JSON document, if it has one.
func reported(document []byte) error {
	var report struct{ Error, Hint string }
	_ = json.Unmarshal(document, &report) // A command that crashed has only what it said.
	if report.Error == "" {
		return nil
	}
	return fault.New(fault.NotDone, "%s", report.Error).Hint("%s", report.Hint)
}

func (l *launcher) name(c *child, run string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.children == nil {
		l.children = map[*child]string{}
	}
	l.children[c] = run
}

// running returns the children that have not ended, and for which matches holds of their run.
func (l *launcher) running(matches func(run string) bool) (found []*child) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for c, run := range l.children {
		select {
		case <-c.ended:
			delete(l.children, c)
		default:
			if matches(run) {
				found = append(found, c)
			}
		}
	}
	return found
}

// driving returns the child that drives a run, if one does.
func (l *launcher) driving(id string) []*child {
	return l.running(func(run string) bool { return run == id })
}

func (l *launcher) close() { interrupt(l.running(func(string) bool { return true })) }

// interrupt stops children as Ctrl-C would, and waits for them.
func interrupt(children []*child) {
	for _, c := range children {
		c.stop()
		defer func() { <-c.ended }()
	}
}
