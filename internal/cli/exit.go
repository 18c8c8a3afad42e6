package cli

import (
	"context"
	"errors"
	"fmt"

	"pear/internal/fault"
)

// errReported ends a command with exit code 1 after it has said why itself.
var errReported = fault.New(fault.NotDone, "not done")

// exit reports err and returns its exit code.
func (a *app) exit(err error) int {
	if err == nil {
		return 0
	}
	code := exitCode(err)
	if errors.Is(err, errReported) {
		return code
	}
	message, hint := a.secrets().Safe(err.Error()), a.secrets().Safe(fault.Advice(err))
	if code == exitInterrupted && fault.HintOf(err) == "" {
		message, hint = "interrupted", ""
	}
	fmt.Fprintln(a.stderr, "pear:", message)
	if hint != "" {
		fmt.Fprintln(a.stderr, hint)
	}
	if a.json && !a.printed {
		_ = a.printJSON(map[string]any{"error": message, "hint": hint, "exit_code": code}) // The exit code still tells.
	}
	return code
}

const exitInterrupted = 130

func exitCode(err error) int {
	if errors.Is(err, context.Canceled) {
		return exitInterrupted
	}
	return map[fault.Kind]int{fault.NotDone: 1, fault.Input: 2, fault.Waiting: 3, fault.Environment: 4}[fault.KindOf(err)]
}
