package experiment

import (
	"context"

	"pear/internal/config"
	"pear/internal/reach"
	"pear/internal/referee"
	"pear/internal/testrun"
)

// manyTestFiles make it likely that a suite which has never run is slow, so that its first run records.
const manyTestFiles = 20

// runBaseline runs a tree's suite as it is. That makes a record where one is likely to pay.
func (b *bench) runBaseline(ctx context.Context, x referee.Experiment) (referee.Result, error) {
	listed, err := b.list(ctx, x.Version.Code)
	if err != nil {
		return referee.Result{}, err
	}
	x.Record = b.recordPays(ctx, listed, x.Suite)
	x.Affected = x.Record && x.Reuse == referee.CarriedOver
	result, r, err := b.runRecording(ctx, x)
	if err != nil || r == nil {
		return result, err
	}
	if result.Report, err = b.withoutProbes(ctx, x, r); err != nil {
		return result, err
	}
	if !b.lackedServices(result.Report) {
		b.conclude(ctx, r, result.Report)
	}
	result.Reused = result.Partial // Its passes may be old ones.
	return result, nil
}

func (b *bench) recordPays(ctx context.Context, listed *listing, suite config.Suite) bool {
	switch {
	case !testrun.Records(suite):
		return false
	case b.claim.Selecting == referee.Always:
		return true
	case b.options.Tests.SelectAfter.Duration == 0:
		return false
	}
	if earlier := b.nearestRecord(ctx, listed.tree, suite); earlier != nil {
		return b.isSlow(earlier.Report)
	}
	return len(listed.testFiles) >= manyTestFiles || b.lastTook(suite) > 0
}

// withoutProbes returns a baseline's report as it is without probes, which may have made a test fail.
func (b *bench) withoutProbes(ctx context.Context, x referee.Experiment, r *recording) (testrun.Report, error) {
	doubtful := r.Doubtful(r.earlierReport())
	if len(doubtful) == 0 {
		return r.Report, nil
	}
	x.Why = "Running " + referee.Describe(x.Suite) + " that failed again, to rule out Pear's probes (its coverage recording)"
	if listed, err := b.list(ctx, r.Tree); err == nil && reach.Serves(r.Report, listed.hasFileOrFolder) {
		x.Files, x.Selected = doubtful, true
		again, err := b.runTestsNow(ctx, x, plan{})
		if err != nil {
			return r.Report, err
		}
		// A test that another one disturbs would pass alone.
		if mended, differs := reach.Mend(r.Report, again.Report, doubtful); !differs || testrun.Isolated(x.Suite) {
			return mended, nil
		}
	}
	x.Files, x.Selected = nil, false
	again, err := b.runTestsNow(ctx, x, plan{})
	return again.Report, err
}

// earlierReport has the failures that are known to be no doing of the probes.
func (r *recording) earlierReport() testrun.Report {
	if r.earlier == nil {
		return testrun.Report{}
	}
	return r.earlier.Report
}
