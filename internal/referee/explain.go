package referee

import (
	"fmt"
	"reflect"
	"time"

	"pear/internal/testrun"
	"pear/internal/text"
)

var testVersions = map[TestsOf]string{"": "new version", BaseTests: "old version"}

// String says what was tried and what came of it.
func (t Trial) String() string {
	what := t.Experiment.Why
	if t.Experiment.Budget == Comparing {
		what += ", " + testVersions[t.Experiment.Version.Tests]
	}
	if t.Experiment.Fault != "" {
		what += " (" + t.Experiment.Fault + ")"
	}
	when := t.Result.Took.Round(time.Millisecond).String()
	if t.Result.Reused {
		when = "from the cache"
	}
	return fmt.Sprintf("%s: %s; %s", what, t.outcome(), when)
}

func (t Trial) outcome() string {
	r := t.Result
	switch {
	case r.OutOfTime:
		return "time ran out"
	case t.Experiment.Action == RunTests:
		counts := fmt.Sprintf("%d passed, %d failed, %d skipped", r.Report.Count(testrun.Passed), r.Report.Count(testrun.Failed), r.Report.Count(testrun.Skipped))
		if breaks := r.Report.Breaks(); len(breaks) > 0 {
			counts += ", and some " + breaks[0].Problem
		}
		return counts
	case t.Experiment.Action == Install && len(r.Failures) > 0:
		return r.Failures[0].Message
	case t.Experiment.Action == Install:
		return "installed"
	case r.Problem != "":
		return r.Problem
	case t.Experiment.Action == RunCommand, t.Experiment.Action == RunProgram:
		return "passed"
	case r.Reading != nil:
		return text.Count(len(r.Reading.Files), "file") + " changed, " + text.Count(len(r.Reading.Edits), "edit") + " of existing tests"
	case r.Plan != nil:
		return fmt.Sprintf("%d found", len(r.Plan.Faults))
	case r.All:
		return "all of them"
	}
	return fmt.Sprintf("%d found", r.items())
}

// items counts what the lists of a result hold, so that a new field needs no words of its own.
func (r Result) items() (n int) {
	value := reflect.ValueOf(r)
	for i := range value.NumField() {
		if field := value.Field(i); field.Kind() == reflect.Slice || field.Kind() == reflect.Map {
			n += field.Len()
		}
	}
	return n
}
