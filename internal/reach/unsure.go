package reach

import (
	"path"
	"slices"

	"pear/internal/testrun"
)

// Probes can make a test fail: one that reads the source, counts allocations, or sends a
// function to another process. This file compares a run that had them with one that had none.

// Doubtful lists the files, and the paths of the breaks, that went wrong in the record's run and not in an earlier report.
func (r *Record) Doubtful(earlier testrun.Report) (files []string) {
	before := earlier.ByID()
	for _, test := range r.Report.Failing() {
		if before[test.ID].Status != testrun.Failed {
			files = append(files, test.File)
		}
	}
	for _, b := range r.Report.Breaks() {
		if !earlier.BrokeLike(b) {
			files = append(files, fileOf(b))
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func fileOf(b testrun.Break) string {
	if b.Package {
		return path.Join(b.Path, anyGoFile)
	}
	return b.Path
}

// Mend returns a report with the results of some files from a second run, and says whether they differ.
func Mend(first, second testrun.Report, files []string) (mended testrun.Report, differs bool) {
	homes := map[string]bool{}
	for _, name := range files {
		homes[homeOf(name)] = true
	}
	again := func(test testrun.Test) bool { return homes[homeOf(test.File)] }
	mended.Tests = slices.DeleteFunc(slices.Clone(first.Tests), again)
	for _, test := range second.Tests {
		if again(test) {
			mended.Tests = append(mended.Tests, test)
		}
	}
	run := first.Runs[0]
	run.Breaks = slices.DeleteFunc(slices.Clone(run.Breaks), func(b testrun.Break) bool {
		return homes[homeOf(fileOf(b))] && !second.BrokeLike(b)
	})
	if len(run.Breaks) == 0 {
		run.Problem, run.Output = "", ""
	}
	mended.Runs = []testrun.Run{run}
	return mended, len(unlike(first, mended)) > 0 || len(run.Breaks) < len(first.Breaks())
}

// unlike lists the files of the tests that passed in a later report, and not in the first.
func unlike(first, later testrun.Report) (files []string) {
	before := first.ByID()
	for _, test := range later.Tests {
		was, known := before[test.ID]
		if test.Status == testrun.Passed && was.Status != testrun.Passed && (known || test.Family == "") {
			files = append(files, test.File)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Settle gives the record the report that stood in the end. It reports whether few enough tests went otherwise beside the probes.
func (r *Record) Settle(final testrun.Report) (usable bool) {
	const few, share = 2, 5
	r.Unsure = append(r.Unsure, unlike(r.Report, final)...)
	slices.Sort(r.Unsure)
	r.Unsure, r.Report = slices.Compact(r.Unsure), final
	return len(r.Unsure) <= max(few, len(r.testHomes())/share)
}
