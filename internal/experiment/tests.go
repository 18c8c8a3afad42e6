package experiment

import (
	"bytes"
	"context"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"pear/internal/checkout"
	"pear/internal/referee"
	"pear/internal/referee/faults"
	"pear/internal/testrun"
)

// runTests is the one way in which tests run. Only a run of a whole suite, on a tree as it is, asks for reuse.
func (b *bench) runTests(ctx context.Context, x referee.Experiment) (referee.Result, error) {
	if x.Reuse == referee.Never {
		result, r, err := b.runRecording(ctx, x)
		if x.Record && r != nil {
			b.recordings[b.key("", x.Suite)] = r
		}
		return result, err
	}
	if _, err := b.packagesOf(ctx, x.Version); err != nil {
		return referee.Result{}, err
	}
	if earlier, ok := b.recall(ctx, x.Version.Code, x.Suite, x.Reuse); ok {
		return referee.Result{Report: earlier.Report, Reused: true}, nil
	}
	if earlier, ok := b.recallSpecs(ctx, x); ok {
		return referee.Result{Report: earlier.Report, Reused: true}, nil
	}
	result, err := b.runBaseline(ctx, x)
	if err == nil {
		b.remember(x.Version.Code, x.Suite, result.Report, result.Partial)
	}
	return result, err
}

// plan is what a record adds to an experiment.
type plan struct {
	recording *recording // may be nil
	spared    []string   // see testrun.Job
}

func (b *bench) runTestsNow(ctx context.Context, x referee.Experiment, p plan) (result referee.Result, err error) {
	if err := ctx.Err(); err != nil {
		return result, err
	}
	b.announce(x)
	probed, err := b.probedFiles(ctx, x, p.recording, &result)
	if err != nil {
		return result, err
	}
	b.environment.ExpectSuite(x.Suite)
	if err := b.prepare(ctx, x.Version, x.OwnCodeOnly); err != nil {
		return result, err
	}
	result.Gaps, result.Failures = b.ready.Gaps, b.ungenerated
	if result.Output, err = b.patch(x.Patches); err != nil {
		return result, err
	}
	if err := b.layHeldOut(x.HeldOut); err != nil {
		return result, err
	}
	if err := b.layProbes(probed, p.recording); err != nil {
		return result, err
	}
	job := testrun.Job{Suite: x.Suite, Files: x.Files, Names: x.Names, Sources: x.Sources, Timeout: x.Timeout, Selected: x.Selected, Spared: p.spared}
	if result.Recorded = p.recording != nil; result.Recorded {
		job.Prelude = b.recorder.Python()
	}
	if result.Report, result.Canaries, err = b.runWithCanaries(ctx, job, x.Canaries, result.Probed); err != nil {
		return result, err
	}
	result.Wants = b.wants(result.Report)
	b.notePassedChecks(x, result.Report)
	if len(result.Probed) > 0 {
		result.Reached = b.readProbes()
	}
	if x.Writes {
		result.Written, err = b.written(ctx, result, probed)
	}
	result.Withheld, result.Shortfall = slices.Clone(b.withheld), b.checkout.Shortfall()
	return result, err
}

// patch makes some patches in the checkout, and returns their diff.
func (b *bench) patch(patches []faults.Patch) (diff string, err error) {
	overlay := checkout.Overlay{}
	for _, patch := range patches {
		if overlay[patch.Path] != nil {
			continue
		}
		source, err := b.file(patch.Path)
		if err != nil {
			return "", err
		}
		if overlay[patch.Path], err = faults.Apply(patches, patch.Path, source); err != nil {
			return "", err
		}
		diff += udiff.Unified("a/"+patch.Path, "b/"+patch.Path, string(source), string(overlay[patch.Path]))
	}
	return diff, b.checkout.Lay(overlay)
}

// written lists the files that a run has changed, apart from those with a canary.
func (b *bench) written(ctx context.Context, run referee.Result, probed checkout.Overlay) ([]string, error) {
	planted := slices.Clone(b.ready.Rewritten)
	for _, canary := range run.Canaries {
		planted = append(planted, canary.Path)
	}
	modified, err := b.checkout.Modified(ctx)
	return slices.DeleteFunc(modified, func(path string) bool {
		if slices.Contains(planted, path) {
			return true
		}
		if probed[path] == nil {
			return false
		}
		now, _ := b.file(path) // One that is gone has changed.
		return bytes.Equal(now, probed[path])
	}), err
}

// execute runs a suite on what the checkout holds, with an overlay.
func (b *bench) execute(ctx context.Context, overlay checkout.Overlay, job testrun.Job) (testrun.Report, error) {
	if err := b.checkout.Lay(overlay); err != nil {
		return testrun.Report{}, err
	}
	if usual := b.options.Tests.Timeout.Duration; job.Timeout == 0 || usual > 0 && usual < job.Timeout {
		job.Timeout = usual
	}
	job.Suite, job.Binary = b.ready.Suite, b.binary
	if testrun.InBrowser(job.Suite) {
		job.Artifacts = ArtifactsOf(b.ws).latest()
		defer ArtifactsOf(b.ws).trim()
	}
	job = b.inCheckout(job)
	report, err := b.timed(ctx, job)
	return b.withoutRunner(job, report, err)
}

// inCheckout says where and how a job runs.
func (b *bench) inCheckout(job testrun.Job) testrun.Job {
	site := b.site()
	job.Root, job.Origin = b.checkout.Dir, b.ws.Root
	job.Env, job.Sandbox, job.Secrets = site.Env, site.Sandbox, b.ws.Secrets()
	return job
}
