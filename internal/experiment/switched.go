package experiment

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"pear/internal/referee"
	"pear/internal/referee/faults"
	"pear/internal/syntax"
	"pear/internal/testrun"
)

// This file runs a planted fault without compiling and linking for it, which in Go takes longer than most tests.
// Whenever that goes wrong, the fault is planted in the usual way.

// mostBuilds bounds the builds that are spent on finding the faults that do not compile.
const mostBuilds = 5

// switchboard holds the faults that are behind the switch in one version of the tests, by their places in Experiment.Batch.
type switchboard struct {
	key      string
	sources  map[string][]byte
	faults   map[int][]faults.Patch
	patches  []faults.Patch
	failed   int                    // builds
	illTyped map[int]referee.Result // with the build that showed it
	passes   map[string]bool        // by ID: the tests that were seen to pass with no fault on
}

// switchboardFor keeps one for each version of the tests, until a new batch comes.
func (b *bench) switchboardFor(ctx context.Context, x referee.Experiment) (board *switchboard, err error) {
	key := b.key(x.Version.Code, []any{x.Suite, x.Batch})
	if known := b.boards[x.Version.Tests]; known != nil && known.key == key {
		return known, nil
	}
	_ = os.RemoveAll(b.binaries(x.Version.Tests)) // They only take room.
	board = &switchboard{key: key, faults: map[int][]faults.Patch{}, illTyped: map[int]referee.Result{}, passes: map[string]bool{}}
	var names []string
	for number, patches := range x.Batch {
		board.faults[number] = patches
		for _, patch := range patches {
			names = append(names, patch.Path)
		}
	}
	slices.Sort(names)
	if board.sources, err = b.files(ctx, x.Version, slices.Compact(names)); err != nil {
		return nil, err
	}
	board.patches, board.faults = faults.Switched(board.sources, board.faults)
	b.boards[x.Version.Tests] = board
	return board, nil
}

// dropBlamed takes out the faults that broke a build, or all if that is not known.
func (s *switchboard) dropBlamed(build referee.Result, output string) {
	before := len(s.faults)
	for number, illTyped := range faults.Blamed(output) {
		delete(s.faults, number)
		if illTyped {
			s.illTyped[number] = build
		}
	}
	if s.failed++; len(s.faults) == before || s.failed == mostBuilds {
		clear(s.faults)
	}
	s.patches, s.faults = faults.Switched(s.sources, s.faults)
}

// switched turns a fault on instead of planting it, where it can. A run that confirms a miss has only its own fault.
func switched(act action) action {
	return func(b *bench, ctx context.Context, x referee.Experiment) (referee.Result, error) {
		number := slices.IndexFunc(x.Batch, func(patches []faults.Patch) bool { return slices.Equal(patches, x.Patches) })
		if number < 0 || x.Try > 0 || testrun.Language(x.Suite) != syntax.Go {
			return act(b, ctx, x)
		}
		board, err := b.switchboardFor(ctx, x)
		if err != nil {
			return referee.Result{}, err
		}
		for board.faults[number] != nil {
			result, err := b.runSwitched(ctx, act, x, board, strconv.Itoa(number))
			if err != nil {
				return result, err
			}
			if output, broke := compilerOutput(result.Report); broke {
				board.dropBlamed(result, output)
				continue
			}
			sound, err := b.failsForTheFault(ctx, act, x, board, result.Report)
			if err != nil || sound {
				return result, err
			}
			clear(board.faults)
		}
		if build, known := board.illTyped[number]; known {
			return build, nil
		}
		return act(b, ctx, x)
	}
}

func (b *bench) runSwitched(ctx context.Context, act action, x referee.Experiment, board *switchboard, fault string) (referee.Result, error) {
	env := map[string]string{faults.Switch: fault}
	maps.Copy(env, x.Suite.Env)
	x.Patches, x.Suite.Env = board.patches, env
	if dir := b.binaries(x.Version.Tests); len(x.Files) > 0 && os.MkdirAll(dir, 0o700) == nil {
		built := fmt.Sprint(b.mark, board.key, board.failed, path.Dir(x.Files[0]))
		b.binary = filepath.Join(dir, fmt.Sprintf("%.8x.test", sha256.Sum256([]byte(built))))
		defer func() { b.binary = "" }()
	}
	result, err := act(b, ctx, x)
	result.Output = "" // It is the diff of every fault.
	return result, err
}

// failsForTheFault reports whether the tests that failed pass with no fault on. One that counts allocations may not.
func (b *bench) failsForTheFault(ctx context.Context, act action, x referee.Experiment, board *switchboard, report testrun.Report) (bool, error) {
	unvouched := func(test testrun.Test) bool { return !board.passes[test.ID] }
	if !slices.ContainsFunc(report.Failing(), unvouched) {
		return true, nil
	}
	control, err := b.runSwitched(ctx, act, x, board, "none")
	for _, test := range control.Report.Tests {
		board.passes[test.ID] = test.Status == testrun.Passed
	}
	return control.Report.Green(), err
}

func compilerOutput(report testrun.Report) (output string, broke bool) {
	for _, broken := range report.Breaks() {
		if broken.Problem == testrun.DidNotCompile {
			output, broke = output+broken.Output+"\n", true
		}
	}
	return output, broke
}

// binaries is the folder of the test binaries with switched faults, for one version of the tests.
func (b *bench) binaries(tests referee.TestsOf) string {
	return filepath.Join(b.checkout.Slot(), "switched-"+string(tests))
}

func (b *bench) removeBinaries() {
	for tests := range b.boards {
		_ = os.RemoveAll(b.binaries(tests)) // The next claim with faults tries again.
	}
}
