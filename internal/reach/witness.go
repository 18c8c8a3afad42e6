package reach

import (
	"slices"
	"strings"

	"pear/internal/testrun"
)

// The referee has its own probes in the functions that a claim changes, which name single tests. A
// record keeps what they saw, so that a later turn on the same claim need not run those tests again.

// Witness returns what was seen of some functions: now, and earlier by the tests that were carried over.
// The record keeps that, and forgets it of all other functions.
func (r *Record) Witness(functions []*Function, now [][]string, earlier testrun.Report, carried []testrun.Test) [][]string {
	known, still := witnessNames(earlier.Tests), witnessNames(carried)
	seen := make([][]string, len(functions))
	for i, function := range functions {
		seen[i] = slices.Clone(now[i])
		if function == nil {
			continue
		}
		for _, name := range function.Witnesses {
			if (still[name] || !known[name]) && !slices.Contains(seen[i], name) {
				seen[i] = append(seen[i], name)
			}
		}
	}
	for _, file := range r.Files {
		for i := range file.Functions {
			file.Functions[i].Witnesses, file.Functions[i].Witnessed = nil, false
		}
	}
	for i, function := range functions {
		if function != nil {
			function.Witnesses, function.Witnessed = seen[i], true
		}
	}
	return seen
}

func witnessNames(tests []testrun.Test) map[string]bool {
	names := map[string]bool{}
	for _, test := range tests {
		outermost, _, _ := strings.Cut(test.Name, "/")
		names[test.File], names[test.Name], names[outermost] = true, true, true
	}
	return names
}
