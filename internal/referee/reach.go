package referee

import (
	"cmp"
	"fmt"
	"slices"

	"pear/internal/probe"
	"pear/internal/testrun"
	"pear/internal/text"
)

// reach is what the probes saw of the changed functions.
type reach struct {
	functions []watchedFunction
	unread    bool // see Functions
}

type watchedFunction struct {
	Function
	watched bool     // a run had a working probe in it
	places  []string // from which it was run; see probe.Read
}

// with adds what one run saw, if that is to be trusted. If not even one probed file was seen to load, probes do not work there.
func (r *reach) with(run *Result, trusted bool) *reach {
	if run.Functions == nil {
		return r
	}
	if r == nil {
		r = &reach{unread: run.Functions.Unread}
		for _, f := range run.Functions.List {
			r.functions = append(r.functions, watchedFunction{Function: f})
		}
	}
	if !trusted || len(run.Reached[probe.Loaded]) == 0 {
		return r
	}
	probed := setOf(run.Probed)
	for i := range r.functions {
		if f := &r.functions[i]; probed[f.Path] {
			f.watched, f.places = true, append(f.places, run.Reached[i+1]...)
		}
	}
	return r
}

// whole reports whether all of the changed code was watched.
func (r *reach) whole() bool {
	return r != nil && !r.unread && every(r.functions, func(f watchedFunction) bool { return f.watched })
}

// ranChangedCode reports whether the tests may have run a changed function.
func (r *reach) ranChangedCode() bool {
	return !r.whole() || slices.ContainsFunc(r.functions, func(f watchedFunction) bool { return len(f.places) > 0 })
}

// describe names the changed functions, with their places.
func (r *reach) describe() string {
	var names []string
	for _, f := range r.functions {
		names = append(names, fmt.Sprintf("%s (%s:%d)", cmp.Or(f.Name, "a function"), f.Path, f.First))
	}
	return text.Some(names)
}

// missed reports whether there are changed functions, and some tests were seen to run none of them.
func (q *inquiry) missed(tests []testrun.Test) bool {
	r := q.runs().reach
	if !r.whole() || len(r.functions) == 0 || slices.ContainsFunc(tests, inBrowser) {
		return false
	}
	others := q.placesApartFrom(tests)
	elsewhere := func(place string) bool { return place != "" && others[place] }
	return every(r.functions, func(f watchedFunction) bool { return every(f.places, elsewhere) })
}

// placesApartFrom says of each place from which the head's tests fire probes whether none of some tests does.
func (q *inquiry) placesApartFrom(tests []testrun.Test) map[string]bool {
	others := map[string]bool{}
	for _, test := range q.runs().head.Tests {
		others[test.File], others[outermost(test)] = true, true
	}
	for _, test := range tests {
		others[test.File], others[outermost(test)] = false, false
	}
	return others
}

// reaching picks the tests that were seen to run some functions. That is not known if one ran for no test that can be named.
func (q *inquiry) reaching(functions []watchedFunction, all []testrun.Test) (_ []testrun.Test, known bool) {
	named, places := q.placesApartFrom(nil), map[string]bool{}
	for _, f := range functions {
		if !f.watched || !every(f.places, func(place string) bool { return place != "" && named[place] }) {
			return nil, false
		}
		for _, place := range f.places {
			places[place] = true
		}
	}
	return filter(all, func(test testrun.Test) bool { return places[test.File] || places[outermost(test)] }), true
}

// checkReach names the changed functions that no test runs, but not those inside one that it has named.
func checkReach(q *inquiry) (findings []Finding) {
	r := q.runs().reach
	if r == nil || q.demands.authors || len(q.Faults) > 0 {
		return nil
	}
	var named Function
	for _, f := range r.functions {
		inside := f.Path == named.Path && f.End <= named.End
		if !f.watched || len(f.places) > 0 || inside {
			continue
		}
		named = f.Function
		lines := fmt.Sprintf("lines %d to %d", f.First, f.Last)
		if f.First == f.Last {
			lines = fmt.Sprintf("line %d", f.First)
		}
		message := fmt.Sprintf("no test runs %s (%s)", cmp.Or(f.Name, "this function"), lines)
		if slices.ContainsFunc(q.runs().head.Tests, inBrowser) {
			message += ", unless a browser test does"
		}
		findings = append(findings, Finding{Check: "reach", Path: f.Path, Line: f.First, Message: message}.as(warning))
	}
	return findings
}

// Untested lists the changed code that no test runs.
func (j Judgement) Untested() (places []string) {
	for _, warning := range j.Warnings {
		if warning.Check == "reach" {
			places = append(places, warning.Path+": "+warning.Message)
		}
	}
	return places
}
