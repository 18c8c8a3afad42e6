package referee

import (
	"fmt"
	"slices"
	"strings"

	"pear/internal/testrun"
	"pear/internal/text"
)

// Finding is one thing that a check found. It rejects the change, unless it has been given another weight.
type Finding struct {
	Check   string `json:"check"` // docs/referee.md lists them
	Path    string `json:"path,omitempty"`
	Line    int    `json:"line,omitempty"`
	Test    string `json:"test,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`    // the way forward
	Detail  string `json:"detail,omitempty"` // output, or a diff
	// The paths of what a browser test left.
	Screenshot string `json:"screenshot,omitempty"`
	Trace      string `json:"trace,omitempty"`

	weight weight
	cause  cause
}

// The names of the checks whose findings sumUp looks for.
const (
	censusCheck   = "census"
	commandsCheck = "commands"
	stepCheck     = "step"
)

// weight is what a finding does to the verdict.
type weight int

const (
	rejecting  weight = iota
	warning           // nothing
	doubting          // it is at best unproven
	undeciding        // there is none, as the machine is at fault
)

// cause is what a rejection is put down to, where a workflow treats that in its own way.
type cause int

const (
	theCode     cause = iota
	tampering         // a test was taken out of the run or made to pass, rather than left failing
	theBase           // it was so before the change
	theTests          // only their author can mend it
	nothingDone       // the step changed nothing
)

func (f Finding) as(w weight) Finding {
	f.weight = w
	return f
}

func (f Finding) by(c cause) Finding {
	f.cause = c
	return f
}

// rejects reports whether some findings leave no way to accept the change.
func rejects(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.weight == rejecting || f.weight == undeciding })
}

// Fault returns a finding about a step, for Claim.Faults or a Demand.
func Fault(message, fix string) Finding { return Finding{Check: stepCheck, Message: message, Fix: fix} }

// about returns a finding of the census about one test.
func about(test testrun.Test, what, fix string) Finding {
	f := Finding{Check: censusCheck, Path: test.File, Line: test.Line, Test: test.Name, Message: test.Name + " " + what, Fix: fix, Detail: test.Output}
	if test.Output != "" {
		f.Screenshot, f.Trace = test.Screenshot, test.Trace
	}
	return f
}

// String gives a summary line, and beneath it the way forward and the output.
func (f Finding) String() string {
	place := ""
	if f.Line > 0 {
		place = fmt.Sprintf("%s:%d: ", f.Path, f.Line)
	} else if f.Path != "" && f.Path != "." {
		place = f.Path + ": "
	}
	var b strings.Builder
	b.WriteString(text.Line(place+f.Message, 400) + " [" + f.Check + "]")
	if f.Fix != "" {
		b.WriteString("\n  " + text.Clean(f.Fix))
	}
	if f.Screenshot != "" {
		b.WriteString("\n  Screenshot: " + text.Clean(f.Screenshot))
	}
	if f.Trace != "" {
		b.WriteString("\n  Trace: " + text.Clean(f.Trace))
	}
	for line := range strings.Lines(text.Clip(text.Clean(f.Detail), 2000)) {
		b.WriteString(strings.TrimRight("\n  | "+line, " \n"))
	}
	return b.String()
}
