package referee

import (
	"maps"
	"strings"

	"pear/internal/testrun"
)

// pairing ties the tests of a report to those of the base.
type pairing struct {
	before byID           // each test's self at the base, by the ID that it has now
	gone   []testrun.Test // the base's tests that have none now
}

// pair finds each test's self at the base. A test keeps its identity when it moves out of a changed
// file or is retitled, and a generated case when another takes its place under a new name.
func (q *inquiry) pair(now tests, edits *edits) pairing {
	type likeness struct {
		name, family string
		edit         *edit
	}
	base := q.runs().base
	p := pairing{before: maps.Clone(base.byID)}
	arrivals := map[likeness][]string{}
	for _, test := range now.Tests {
		if base.has(test.ID) {
			continue
		}
		for _, key := range []likeness{{name: leaf(test)}, {edit: edits.of(test)}, {family: test.Family}} {
			arrivals[key] = append(arrivals[key], test.ID)
		}
	}
	adopt := func(key likeness, test testrun.Test) bool {
		for key != (likeness{}) && len(arrivals[key]) > 0 {
			id := arrivals[key][0]
			arrivals[key] = arrivals[key][1:]
			if !p.before.has(id) {
				p.before[id] = base.byID[test.ID]
				return true
			}
		}
		return false
	}
	for _, test := range base.Tests {
		switch {
		case now.has(test.ID):
		case q.changed(test.File) && adopt(likeness{name: leaf(test)}, test):
		case adopt(likeness{edit: edits.of(test)}, test):
		case !q.freesWith(edits, test.File) && adopt(likeness{family: test.Family}, test):
		default:
			p.gone = append(p.gone, test)
		}
	}
	return p
}

// leaf returns a test's name without the modules around it.
func leaf(test testrun.Test) string {
	parts := strings.Split(test.Name, "::")
	return parts[len(parts)-1]
}
