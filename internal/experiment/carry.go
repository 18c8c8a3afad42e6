package experiment

import (
	"context"
	"slices"

	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/referee"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// Carry lets Recall answer for a tree that differs from a tested one only in some tests and their data.
// It runs only the changed test files. A suite that cannot do so is left for Recall to run.
func (l *Lab) Carry(ctx context.Context, from, to workspace.Tree) error {
	changes, err := l.ws.Changes(ctx, from, to)
	if err != nil || len(changes) == 0 {
		return err
	}
	listed, err := l.list(ctx, to)
	if err != nil {
		return err
	}
	b, err := l.openBench(ctx, referee.Claim{})
	if err != nil {
		return err
	}
	defer b.close()
	for _, tree := range []workspace.Tree{from, to} {
		if _, err := b.packagesOf(ctx, referee.Version{Code: tree}); err != nil {
			return err
		}
	}
	for _, suite := range listed.suites {
		if err := b.carry(ctx, from, to, suite, changes); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) carry(ctx context.Context, from, to workspace.Tree, suite config.Suite, changes []workspace.Change) error {
	earlier, known := b.cache.get(b.reportKey(from, suite), referee.CarriedOver)
	if !known || len(earlier.Report.Runs) != 1 || len(earlier.Report.Breaks()) > 0 {
		return nil
	}
	if _, done := b.cache.get(b.reportKey(to, suite), referee.CarriedOver); done {
		return nil
	}
	var files []string
	for _, change := range changes {
		if change.New.Regular() && !project.InDataFolder(change.Path) && testrun.Within(suite.Dir, change.Path) && testrun.MayRun(suite, change.Path) {
			files = append(files, change.Path)
		}
	}
	report, changed := earlier.Report, workspace.Paths(changes)
	report.Tests = slices.DeleteFunc(report.Tests, func(test testrun.Test) bool { return slices.Contains(changed, test.File) })
	if len(files) > 0 {
		if !testrun.Selects(suite) || testrun.InBrowser(suite) {
			return nil
		}
		fresh, err := b.run(ctx, referee.Experiment{Action: referee.RunTests, Why: "Running the new tests before the work", Version: referee.Version{Code: to}, Suite: suite, Files: files})
		if err != nil {
			return err
		}
		report = referee.WithUnselected(fresh.Report, report, files)
	}
	b.remember(to, suite, report, true)
	return nil
}
