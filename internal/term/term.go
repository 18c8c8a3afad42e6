// Package term draws a run's events in a terminal and puts its gates to the
// person there. It decides nothing.
package term

import (
	"context"
	"os"

	"golang.org/x/sys/unix"
	xterm "golang.org/x/term"

	"pear/internal/event"
)

// Options says where and how a Terminal draws.
type Options struct {
	In, Out  *os.File
	Plain    bool            // lines and line prompts, even on a terminal
	Controls *event.Controls // what the pause and guidance keys steer; may be nil
	Stop     func()          // called on Ctrl-C or the stop key; may be nil
}

// Terminal is an event.Viewer and an event.Asker.
type Terminal struct {
	view   view
	canAsk bool
	asking chan struct{} // holds a token while a gate is open
}

// view is the plain view or the live one.
type view interface {
	event.Viewer
	event.Asker
	Close()
}

// Open starts a view. The caller must Close it.
func Open(o Options) *Terminal {
	t := &Terminal{canAsk: isTerminal(o.In), asking: make(chan struct{}, 1)}
	if o.Plain || os.Getenv("TERM") == "dumb" || !isTerminal(o.Out) || inBackground(o.Out) {
		t.view = newPlain(o)
	} else {
		t.view = newLive(o)
	}
	return t
}

// Show draws an event. Any goroutine may call it.
func (t *Terminal) Show(e event.Event) { t.view.Show(e) }

// CanAsk reports whether there is a terminal to read answers from.
func (t *Terminal) CanAsk() bool { return t.canAsk }

// Ask returns an answer that fits the gate, or ctx's error. Ctrl-C and the end
// of input give context.Canceled. Gates that open together take turns.
func (t *Terminal) Ask(ctx context.Context, gate event.Gate) (event.Answer, error) {
	select {
	case t.asking <- struct{}{}:
		defer func() { <-t.asking }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return event.Answer{}, ctx.Err()
	}
	if !t.canAsk {
		return event.Answer{}, context.Canceled
	}
	return t.view.Ask(ctx, gate)
}

// Close prints what is still held back and restores the terminal. It may be
// called more than once.
func (t *Terminal) Close() { t.view.Close() }

func isTerminal(f *os.File) bool { return f != nil && xterm.IsTerminal(int(f.Fd())) }

// inBackground reports whether Pear is a background job of the terminal, which
// would stop it for changing the terminal's modes.
func inBackground(f *os.File) bool {
	group, err := unix.IoctlGetInt(int(f.Fd()), unix.TIOCGPGRP)
	return err == nil && group != 0 && group != unix.Getpgrp()
}

// colorful reports whether out may be sent colours.
func colorful(out *os.File) bool {
	return isTerminal(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
