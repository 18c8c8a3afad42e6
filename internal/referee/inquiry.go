package referee

import (
	"slices"
	"strings"

	"pear/internal/approval"
	"pear/internal/project"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// inquiry is one reading of the evidence on a claim.
//
// The checks read as if they ran their experiments themselves. In fact, an
// experiment is looked up in the evidence. If it is not there, the inquiry ends, and
// Next returns it. The next inquiry starts afresh, and gets one step further.
type inquiry struct {
	Claim
	demands demands
	results map[string]*Result // by the key of the experiment

	taken int // how much of the evidence that holds
	known facts
}

// facts are each derived when they are first asked for, by the method of their name.
type facts struct {
	change   *change
	runs     *runs
	edits    *edits
	census   *census
	names    *testrun.Names
	strength map[*edit]strength
	proof    *proof
	heldOut  *heldOut
	mutation *mutation
	program  *programRun
}

func newInquiry(claim Claim, evidence Evidence) *inquiry {
	q := &inquiry{Claim: claim, demands: kinds[claim.Kind], results: map[string]*Result{}}
	q.take(evidence)
	return q
}

// take adds the trials that are new.
func (q *inquiry) take(evidence Evidence) {
	for ; q.taken < len(evidence); q.taken++ {
		trial := &evidence[q.taken]
		q.results[trial.Experiment.key()] = &trial.Result
	}
}

// needed ends an inquiry that lacks the results of some experiments. No panic with it leaves the package.
type needed []Experiment

// attempt runs a part of the inquiry, and returns the experiments for want of which it stopped.
func (q *inquiry) attempt(part func()) (missing []Experiment) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case needed:
			missing = cause
		default:
			panic(cause)
		}
	}()
	part()
	return nil
}

// run returns the result of an experiment. The caller must not change it.
func (q *inquiry) run(x Experiment) *Result { return q.runAll([]Experiment{x})[0] }

// runAll is run for experiments that do not depend on each other.
func (q *inquiry) runAll(experiments []Experiment) []*Result {
	var missing needed
	results := make([]*Result, len(experiments))
	for i, x := range experiments {
		if x, results[i] = q.narrowed(x); results[i] != nil {
			continue
		}
		if results[i] = q.results[x.key()]; results[i] == nil {
			missing = append(missing, x)
		}
	}
	if len(missing) > 0 {
		panic(missing)
	}
	return results
}

// change is what was read of the change, and who may change what.
type change struct {
	*Reading
	unlock approval.Set
	code   string // see Judgement.Approval
}

func (q *inquiry) change() *change {
	if q.known.change != nil {
		return q.known.change
	}
	c := q.read(append(approval.OfFiles(q.Documents), q.Unlock...))
	code, paths := approvalCode(c.Edits, c.Files)
	if len(paths) > 0 && strings.Contains(q.Approvals, code) {
		c = q.read(append(approval.OfFiles(paths), c.unlock...))
	}
	c.code = code
	q.known.change = c
	return c
}

func (q *inquiry) read(unlock approval.Set) *change {
	result := q.run(Experiment{Action: Read, Why: "Reading the change", Unlock: unlock})
	return &change{Reading: result.Reading, unlock: unlock}
}

// changed reports whether the change touches a file.
func (q *inquiry) changed(path string) bool {
	_, found := slices.BinarySearchFunc(q.change().Files, path, func(c workspace.Change, path string) int { return strings.Compare(c.Path, path) })
	return found
}

// idle reports whether the change is to nothing but Pear's documents.
func (q *inquiry) idle() bool {
	return !slices.ContainsFunc(q.change().Files, func(c workspace.Change) bool { return !slices.Contains(q.Documents, c.Path) })
}

// sources lists the files that the change wrote, apart from those of the tests.
func (q *inquiry) sources() (paths []string) {
	for _, file := range q.change().Files {
		if file.New.Regular() && !project.IsTest(file.Path) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// search lists those of some files of a tree in which a line matches an extended regular expression.
func (q *inquiry) search(why string, tree workspace.Tree, pattern string, files []string) []string {
	if len(files) == 0 {
		return nil
	}
	return q.run(Experiment{Action: Search, Why: why, Version: Version{Code: tree}, Pattern: pattern, Files: files}).Files
}
