package referee

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/referee/locked"
	"pear/internal/referee/rename"
	"pear/internal/syntax"
	"pear/internal/testrun"
)

// edits is the evidence on what the change does to the base's tests.
type edits struct {
	list     []*edit
	byCase   map[string]*edit // by the IDs of their tests, old and new
	unlocked []string         // files with an edit that a person approved
	tested   bool             // the tests have run
}

// edit is the evidence on one edit.
type edit struct {
	Edit
	number   int // its place in the reading's list
	approved bool
	proves   bool // the step had to make it pass

	// old and now are its cases at the base and the head. If it is shared, as
	// a helper or data is, they are only the tests that may rely on it.
	old, now []testrun.Test
	shared   bool

	failure *testrun.Test // of the base's version on the new code
	effect  effect        // zero if only planted faults can tell
}

// of returns the edit of which a test is a case, at the base or the head, or nil.
func (e *edits) of(test testrun.Test) *edit { return e.byCase[test.ID] }

// incidental reports an edit that may not concern each of its tests, so that one may go on failing.
func (e *edit) incidental() bool { return e.shared || e.Reading == locked.Extended }

// idle reports a test that did not run at the base, or passes in neither version, so that only other tests can vouch for its edit.
func (e *edit) idle() bool {
	return ran(e.old) == 0 || !slices.ContainsFunc(e.old, passed) && !slices.ContainsFunc(e.now, passed)
}

func (q *inquiry) readEdits() *edits {
	all := &edits{}
	for number, read := range q.change().Edits {
		if !slices.Contains(q.Documents, read.Path) {
			all.list = append(all.list, &edit{Edit: read, number: number})
		}
	}
	return all
}

// plainEdits returns the edits as far as reading tells.
func (q *inquiry) plainEdits() *edits {
	all := q.readEdits()
	q.approve(all, nil)
	for _, e := range all.list {
		e.effect = effectByReading(e)
	}
	return all
}

// edits ties each edit to its tests, and runs the base's version of those on the new code.
func (q *inquiry) edits() *edits {
	if q.known.edits != nil {
		return q.known.edits
	}
	all := q.readEdits()
	all.tested = true
	q.findCases(all)
	q.approve(all, q.runs().base.Tests)
	for _, e := range all.list {
		e.effect = q.effectByReport(e)
	}
	if open := filter(all.list, func(e *edit) bool { return e.effect.Effect == "" }); len(open) > 0 {
		q.runOriginals(all, open)
	}
	q.known.edits = all
	return all
}

// findCases ties each edit to the tests that the runners reported.
func (q *inquiry) findCases(all *edits) {
	if len(all.list) == 0 {
		return
	}
	base, head := q.runs().base, q.runs().head
	located := q.run(Experiment{Action: Locate, Why: "Finding the cases of the edited tests", Before: base.Tests, After: head.Tests}).Cases
	pick := func(from tests, ids []string) (picked []testrun.Test) {
		for _, id := range ids {
			picked = append(picked, from.get(id))
		}
		return picked
	}
	for _, e := range all.list {
		e.old, e.now = pick(base, located[e.number].Before), pick(head, located[e.number].After)
	}
	all.list = filter(all.list, func(e *edit) bool { return !e.Doctest || len(e.old) > 0 || broken(base.Report, e.Path) })
	all.byCase = map[string]*edit{}
	for _, e := range all.list {
		for _, test := range slices.Concat(e.old, e.now) {
			if all.byCase[test.ID] == nil || e.Reading != locked.Same {
				all.byCase[test.ID] = e
			}
		}
		e.shared = len(e.old) == 0
		if e.shared && !e.OneTest && e.Reading >= locked.Extended && e.Reading <= locked.Reduced {
			users := setOf(q.users(e))
			uses := func(test testrun.Test) bool { return users[test.File] }
			e.old, e.now = filter(base.Tests, uses), filter(head.Tests, uses)
		}
	}
}

// users lists the test files that may rely on a helper or on data.
func (q *inquiry) users(e *edit) []string {
	if e.Test != "" {
		return []string{e.Path}
	}
	dir, name := path.Split(e.Path)
	words := regexp.QuoteMeta(rename.Module(e.Path))
	isData := syntax.LanguageOf(name) == "" && !project.NamedAsTest(name)
	if folder := path.Base(dir); isData && dir != "" && folder != "test" && folder != "tests" {
		words += "|" + regexp.QuoteMeta(folder) // A test may read all that the folder holds.
	}
	files := filesOf(q.runs().base.Tests)
	naming := q.search("Looking for the tests that use "+e.Path, q.Base, `(^|[^A-Za-z0-9_])(`+words+`)($|[^A-Za-z0-9_])`, files)
	return filter(files, func(file string) bool {
		switch {
		case name == "conftest.py" && strings.HasPrefix(file, dir):
			return true
		case path.Ext(name) == ".go" && path.Dir(file) == path.Dir(e.Path):
			return true
		}
		isSnapshot := strings.HasPrefix(name, path.Base(file))
		return file == e.Path || isSnapshot || slices.Contains(naming, file)
	})
}
