// Package watch runs a command, and steps in before the programs that it starts, however
// deep in scripts and task runners. It knows no test runner, and reads no script.
//
// A program is met through a shim that is first on PATH, or through a hook that Node or
// Python loads as it starts. Each puts the others back where a command has dropped them.
package watch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"pear/internal/process"
)

// Watcher says where to step in, and what to do there.
type Watcher struct {
	// Programs are met where a command finds them on PATH. Every Python program, every
	// program of a Node package and every script of a package.json is met anyway.
	Programs []string
	// Venv is a virtual environment in which the watcher may keep a file, or "". Its
	// programs are then met even by a command that names their path and sets PYTHONPATH.
	Venv string
	// Meet reports whether it has dealt with a program, which then does not start, and seems
	// to have succeeded. Calls may come side by side.
	Meet func(*Call) bool
}

// watching is a command under way.
type watching struct {
	home   string          // the folder of the hooks
	over   context.Context // is done once the command has ended
	result process.Result  // is set by then
}

// Run is process.Run, watched.
func (w Watcher) Run(ctx context.Context, command process.Command) (process.Result, error) {
	home, remove, err := w.install()
	defer remove()
	if err != nil {
		return process.Result{}, fmt.Errorf("cannot prepare to watch a command: %w", err)
	}
	bell, err := newPipe(filepath.Join(home, "bell"))
	if err != nil {
		return process.Result{}, fmt.Errorf("cannot prepare to watch a command: %w", err)
	}
	defer bell.Close()

	over, end := context.WithCancel(context.WithoutCancel(ctx))
	run := &watching{home: home, over: over}
	var unheard error
	var listening sync.WaitGroup
	listening.Go(func() { unheard = run.listen(bell, w.Meet) })

	command.Env = withHooks(command.Env, home)
	run.result, err = process.Run(ctx, command)
	end()
	_, _ = io.WriteString(bell, "\n") // It is open, and its reader empties it.
	listening.Wait()
	return run.result, errors.Join(err, unheard)
}

// listen answers each process that rings the bell with its ID, until an empty line comes.
func (w *watching) listen(bell io.Reader, meet func(*Call) bool) error {
	var answering sync.WaitGroup
	var mu sync.Mutex
	var failure error
	lines := bufio.NewScanner(bell)
	for lines.Scan() && lines.Text() != "" {
		files := filepath.Join(w.home, "calls", filepath.Base(lines.Text()))
		answering.Go(func() {
			err := w.answer(files, meet)
			mu.Lock()
			defer mu.Unlock()
			failure = errors.Join(failure, err)
		})
	}
	answering.Wait()
	return failure
}

func newPipe(name string) (*os.File, error) {
	if err := syscall.Mkfifo(name, 0o600); err != nil {
		return nil, err
	}
	return openPipe(name)
}

// openPipe opens both ends, so that it waits for nobody, and Pear can wake its own reader.
func openPipe(name string) (*os.File, error) { return os.OpenFile(name, os.O_RDWR, 0) }
