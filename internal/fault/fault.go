// Package fault says whose fault an error is, and what to do about it.
package fault

import (
	"errors"
	"fmt"
	"regexp"
)

// Kind is the party at fault. The command line turns it into an exit code.
type Kind int

// The kinds of fault.
const (
	NotDone     Kind = iota + 1 // the work was rejected, stalled or hit a limit
	Input                       // bad usage, configuration or input
	Waiting                     // a gate is open and nobody can be asked
	Environment                 // a program, login or resource is missing
)

// Error is an error with a kind and a next step.
type Error struct {
	Kind Kind
	Err  error
	Next string
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// New formats an error of the given kind; %w works as in fmt.Errorf.
func New(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Err: fmt.Errorf(format, args...)}
}

// Hint adds the step that the person should take next.
func (e *Error) Hint(format string, args ...any) *Error {
	e.Next = fmt.Sprintf(format, args...)
	return e
}

// KindOf classifies err. One that nobody classified came from the disk, git or
// the like, so it counts against the environment and never against the work.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return Environment
}

// HintOf returns the next step that err carries, if any.
func HintOf(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Next
	}
	return ""
}

var aboutTheDisk = regexp.MustCompile(`(?i)no space|disk|quota|read-only|permission denied|file too large`)

// Advice is HintOf, with a general next step for a fault of the environment that carries none.
func Advice(err error) string {
	const general = "`pear doctor` checks the set-up, and `pear resume` goes on with a run."
	switch hint := HintOf(err); {
	case hint != "" || KindOf(err) != Environment:
		return hint
	case aboutTheDisk.MatchString(err.Error()):
		return "Check that the disk has room and is writable. " + general
	}
	return general
}
