package engine

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/checkout"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/syntax"
	"pear/internal/text"
	"pear/internal/workspace"
)

// This file is about what agents do to ignored files, which neither the tests nor the user get.

// isOutput matches what test runs leave behind, and nobody needs.
var isOutput = regexp.MustCompile(`(cache|coverage|\.log|\.tsbuildinfo|test-results|playwright-report|htmlcov)/?$`).MatchString

func (w *Work) leavings() *checkout.Leavings {
	if w.checkout == nil || !w.copied {
		return &checkout.Leavings{}
	}
	left := w.checkout.Leavings(func(name string) bool { return syntax.LanguageOf(name) != "" })
	left.Altered, left.Code = slices.DeleteFunc(left.Altered, isOutput), slices.DeleteFunc(left.Code, isOutput)
	return left
}

// admitted lists the agents' ignored files and folders that the tests get.
func (w *Work) admitted(left *checkout.Leavings) []string {
	if w.run.Config.Worktree.Setup == "" {
		return w.state.Needed
	}
	// A set-up command makes such files for every clone.
	made := slices.DeleteFunc(slices.Clone(left.Made), workspace.HoldsSecrets)
	setUp := slices.DeleteFunc(w.checkout.SetUpFiles(), func(name string) bool { return workspace.IsPackages(w.ws.Abs(name)) && onDisk(w.ws.Abs(name)) })
	return slices.Concat(w.state.Needed, made, left.Code, setUp)
}

func onDisk(name string) bool {
	_, missing := os.Lstat(name)
	return missing == nil
}

// withheld lists what the agents made and what they altered, less what the tests get.
func (w *Work) withheld() (made, altered []string) {
	left := w.leavings()
	if len(left.Made)+len(left.Altered) == 0 {
		return nil, nil
	}
	admitted := w.admitted(left)
	isAdmitted := func(name string) bool { return slices.Contains(admitted, name) }
	return slices.DeleteFunc(left.Made, isAdmitted), slices.DeleteFunc(left.Altered, isAdmitted)
}

// testSource gives the referee the user's packages and ignored files, and those of the agents' that are admitted.
func (w *Work) testSource(ctx context.Context) (checkout.Source, error) {
	if !w.copied {
		if _, err := w.Checkout(ctx); err != nil {
			return checkout.Source{}, err
		}
	}
	left := w.leavings()
	lent := slices.Clone(w.admitted(left))
	ignored := w.checkout.AsSource().Ignored
	for _, name := range ignored {
		// Pear does not install with Composer or Bundler.
		if base := path.Base(name); (base == "vendor" || base == "bundle") && workspace.IsPackages(filepath.Join(left.Dir, name)) {
			lent = append(lent, name)
		}
	}
	lent = slices.DeleteFunc(lent, func(name string) bool { return !onDisk(filepath.Join(left.Dir, name)) })
	left.Code = slices.DeleteFunc(left.Code, func(name string) bool { return slices.Contains(lent, name) })
	source := w.users.With(left.Lend(lent...)...)
	source.Head, source.Agents = w.Head(), left
	source.Ignored = slices.DeleteFunc(ignored, func(name string) bool { return !slices.Contains(lent, name) && !onDisk(w.ws.Abs(name)) })
	return source, nil
}

// Admit lets the tests have those of the agents' ignored files that a note names, and reports whether there are any.
// A note about a variable names the file that sets it.
func (w *Work) Admit(note string) (named bool) {
	if note == "" {
		return false
	}
	inNote := func(name string) bool {
		return regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(strings.TrimSuffix(name, "/")) + `($|[^\w-])`).MatchString(note)
	}
	made, altered := w.withheld()
	for _, name := range slices.Concat(made, altered, w.state.Needed) {
		if !inNote(name) && !slices.ContainsFunc(w.addedVariables(name), inNote) {
			continue
		}
		named = true
		if !slices.Contains(w.state.Needed, name) {
			w.state.Needed = append(w.state.Needed, name)
		}
	}
	return named
}

// ignoredFindings explains the agents' ignored files that the tests run without.
func (w *Work) ignoredFindings() (findings []referee.Finding) {
	made, altered := w.withheld()
	if len(made) > 0 {
		findings = append(findings, referee.Finding{
			Check: "commit", Message: "git ignores " + text.Some(made) + ", so no clone would have that, and the tests ran without it",
			Fix: "If the tests need it, move it to a path that git does not ignore. If it is built or fetched and must stay out of git, say how to get it in a line `NOTE: …` that names it.",
		})
	}
	for i, name := range altered {
		if added := w.addedVariables(name); len(added) > 0 {
			altered[i] += " (" + strings.Join(added, ", ") + ")"
		}
	}
	if len(altered) > 0 {
		findings = append(findings, referee.Finding{
			Check: "commit", Message: "git ignores " + text.Some(altered) + ", so no commit would hold the changes there, and the tests got the user's version",
			Fix: "Make the tests pass with files that git tracks, such as a migration or a default value. If the user must change it too, say how in a line `NOTE: …` that names it.",
		})
	}
	return findings
}

// warnOfExtras names what the run's checkout has, and the user's tree does not get.
func (w *Work) warnOfExtras() {
	if w.checkout == nil || !w.copied {
		return
	}
	left := w.leavings()
	w.run.warnings.forgetDo()
	w.warnOfPackages(left.PackageNames())
	w.warnOfVariables(slices.Concat(left.Made, left.Altered))
	if made := slices.DeleteFunc(left.Made, isOutput); len(made) > 0 {
		archive := text.ShellWords(slices.Concat([]string{"tar", "-C", w.checkout.Dir, "-cf", "-", "--"}, made)...)
		w.warnOfIgnored(made, archive+" | tar -xkf -", "if you need it")
	}
	for _, name := range left.Altered {
		isUsed := slices.Contains(left.Code, name) || slices.Contains(w.state.Needed, name)
		if isUsed && len(w.addedVariables(name)) == 0 { // The person has a version of their own, which no command may replace.
			w.warnOfIgnored([]string{name}, text.ShellWords("diff", "-ru", "--", name, filepath.Join(w.checkout.Dir, name)), "to see what you need")
		}
	}
}

func (w *Work) warnOfPackages(packages []string) {
	if len(packages) == 0 {
		return
	}
	r := w.run
	words := "The run's checkout has packages that your tree lacks: " + text.Some(packages) + "."
	if slices.ContainsFunc(r.state.Outcome.Do, func(item report.Item) bool { return item.Kind == report.Install }) {
		r.WarnInPassing("%s", words) // Do has the command.
		return
	}
	r.warn(words+" Install the project's dependencies again.", &r.warnings.Do, report.Item{
		Kind: report.Install, Text: "the project's dependencies again, as the run had packages that your tree lacks: " + text.Some(packages),
	})
}

func (w *Work) warnOfIgnored(files []string, command, purpose string) {
	r := w.run
	lacks := "Git ignores " + text.Some(files) + ", so neither your tree nor a commit has what the agents made there."
	r.warn(lacks+" If you need it, copy it from "+w.checkout.Dir+" before the next run.", &r.warnings.Do, report.Item{
		Kind: report.Copy, Command: command, Local: true, Text: "before the next run, " + purpose + ". " + lacks,
	})
}
