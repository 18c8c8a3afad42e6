package engine

import (
	"path/filepath"
	"slices"

	"pear/internal/report"
	"pear/internal/report/notice"
	"pear/internal/workspace"
)

// This file is about the variables that the work needs in .env, which no commit can give the user.

// addedVariables lists what a file such as .env sets in the checkout, and not in the user's tree.
func (w *Work) addedVariables(name string) []string {
	if sets, _ := workspace.SetsVariables(name); !sets {
		return nil
	}
	users := workspace.VariableNames(w.ws.Abs(name))
	return slices.DeleteFunc(workspace.VariableNames(filepath.Join(w.checkout.Dir, name)), func(variable string) bool { return slices.Contains(users, variable) })
}

// warnOfVariables names the variables that agents set in some ignored files.
func (w *Work) warnOfVariables(edited []string) {
	r := w.run
	for _, file := range edited {
		for _, name := range w.addedVariables(file) {
			words := "Set " + name + " in your " + file + ". The agents added that to their copy, which does not reach you."
			r.warn(words, &r.warnings.Do, report.Item{Kind: report.Variable, Text: notice.SetVariable(name, file)})
		}
	}
}
