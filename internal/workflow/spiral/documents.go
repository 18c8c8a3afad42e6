package spiral

import (
	"context"
	"fmt"
	"os"
	"path"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/store"
	"pear/internal/testrun"
)

// What lies beside the brief.
const (
	referencesDir = "references"
	scopeFile     = "scope.md"
	answerFile    = "answer.md"
	reportFile    = "report.md"
	plotFile      = "convergence.svg"
)

// What lies in a pass's folder.
const (
	methodFile     = "method.md"
	planFile       = "plan.md"
	resultFile     = "result.md"
	validationFile = "validation.md"
)

// path returns the path from the root of something beside the brief.
func (s *Spiral) path(name string) string { return path.Join(path.Dir(s.Brief), name) }

func (s *Spiral) passFile(pass Pass, name string) string {
	return s.path(fmt.Sprintf("pass-%d/%s", pass.Number, name))
}

// askToReplace lets a person keep the documents of another problem, or of an earlier run.
func (s *Spiral) askToReplace(ctx context.Context, r *engine.Run) error {
	var present []string
	for _, name := range []string{scopeFile, "pass-1", answerFile, reportFile, plotFile} {
		if _, err := os.Lstat(r.Workspace.Abs(s.path(name))); err == nil {
			present = append(present, s.path(name))
		}
	}
	if len(present) == 0 {
		return nil
	}
	_, own, err := r.Store.Latest(ctx, func(run store.Run) bool {
		return run.ID != r.ID && run.Workflow == s.Name() && run.Subject == r.Workspace.Abs(s.Brief)
	})
	if err != nil {
		return err
	}
	question := "This run will replace " + strings.Join(present, ", ") + "; `pear undo` brings back what is there now. Go on?"
	if own {
		return r.Confirm(ctx, question)
	}
	_, err = r.Ask(ctx, event.Gate{Question: question, Choices: []event.Choice{engine.Approve, engine.Quit}}, "") // They may be a person's, so --yes does not answer.
	return err
}

// filesIn lists the files of the tree under a folder.
func filesIn(ctx context.Context, r *engine.Run, dir string) (paths []string, err error) {
	files, err := r.Workspace.Files(ctx, r.Work.Tree())
	for _, file := range files {
		if testrun.Within(dir, file.Path) {
			paths = append(paths, file.Path)
		}
	}
	return paths, err
}
