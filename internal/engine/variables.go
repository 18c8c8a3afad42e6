package engine

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/syntax"
	"pear/internal/text"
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

// warnOfVariables names the variables that agents set in some ignored files, or that the work has begun to use.
func (w *Work) warnOfVariables(ctx context.Context, edited []string) {
	var named []string
	for _, file := range edited {
		if added := w.addedVariables(file); len(added) > 0 {
			w.run.Warn("Set %s in your %s. The agents added that to their copy, which does not reach you.", strings.Join(added, ", "), file)
			named = append(named, added...)
		}
	}
	var files []string
	for _, name := range w.users.Ignored {
		if sets, sample := workspace.SetsVariables(name); sets && !sample && !strings.HasSuffix(name, "/") {
			files, named = append(files, name), append(named, workspace.VariableNames(w.ws.Abs(name))...)
		}
	}
	unset := slices.DeleteFunc(w.newVariables(ctx, len(files) > 0), func(variable string) bool {
		_, inEnvironment := os.LookupEnv(variable)
		return inEnvironment || slices.Contains(named, variable)
	})
	if len(unset) == 0 {
		return
	}
	if len(files) == 0 {
		files = []string{".env"}
	}
	w.run.Warn("The work uses %s, which your %s does not set.", strings.Join(unset, ", "), text.Some(files))
}

var (
	variableInSample = regexp.MustCompile(`(?m)^\s*(?:export\s+)?([A-Za-z_]\w*)\s*=`)
	variableInCode   = regexp.MustCompile(`(?:\b(?:process|meta|Bun)\.env(?:\.|\[["'])|\b(?:environ\[|environ\.get\(|[gG]etenv\(|LookupEnv\(|env::var\(|env\()["'])([A-Z][A-Z0-9_]+)`)
	// setByTools are read by much code, and belong in no .env.
	setByTools = []string{"NODE_ENV", "CI", "DEV", "PROD", "MODE", "SSR", "DEBUG"}
)

// newVariables lists the variables that the run's work has added to sample files and, if asked, to the code.
// It is only for a warning, so what cannot be read has none.
func (w *Work) newVariables(ctx context.Context, inCode bool) (variables []string) {
	changes, _ := w.Changed(ctx, Origin)
	for _, change := range changes {
		pattern := variableInSample
		if _, sample := workspace.SetsVariables(change.Path); !sample {
			if !inCode || syntax.LanguageOf(change.Path) == "" || project.IsTest(change.Path) {
				continue
			}
			pattern = variableInCode
		}
		contents, _ := w.ws.ReadText(ctx, w.Tree(), change.Path)
		for _, match := range pattern.FindAllStringSubmatch(contents, -1) {
			variables = append(variables, match[1])
		}
	}
	slices.Sort(variables)
	return slices.DeleteFunc(slices.Compact(variables), func(variable string) bool {
		earlier, _ := w.ws.Grep(ctx, w.Pinned(Origin), `(^|[^[:alnum:]_])`+variable+`($|[^[:alnum:]_])`, ".")
		return slices.Contains(setByTools, variable) || slices.ContainsFunc(earlier, func(file string) bool { return filepath.Ext(file) != ".md" })
	})
}
