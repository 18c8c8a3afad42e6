package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/referee"
	"pear/internal/syntax"
	"pear/internal/text"
	"pear/internal/workspace"
)

// This file is about the work that no commit holds: ignored files, and files with keys.

// madeIgnored lists the ignored files and folders that the run's agents made, and that the tests run without.
func (w *Work) madeIgnored() []string {
	if w.checkout == nil || !w.copied || w.run.Config.Worktree.Setup != "" { // A set-up command makes such files for every clone.
		return nil
	}
	return slices.DeleteFunc(w.checkout.Made(), func(name string) bool { return slices.Contains(w.state.Needed, name) })
}

// Admit lets the tests have those of the agents' ignored files that a note names, and reports whether there are any.
func (w *Work) Admit(note string) (named bool) {
	for _, name := range slices.Concat(w.madeIgnored(), w.state.Needed) {
		if regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(strings.TrimSuffix(name, "/")) + `($|[^\w-])`).MatchString(note) {
			if named = true; !slices.Contains(w.state.Needed, name) {
				w.state.Needed = append(w.state.Needed, name)
			}
		}
	}
	return named
}

// AsCommitted turns a claim about a step into one about what a commit of its work would hold.
func (w *Work) AsCommitted(ctx context.Context, claim referee.Claim) (referee.Claim, error) {
	if claim.Kind == referee.Unrun {
		return claim, nil
	}
	if made := w.madeIgnored(); len(made) > 0 {
		claim.LeftOut = append(claim.LeftOut, referee.Finding{
			Check: "commit", Message: "git ignores " + text.Some(made) + ", so no clone would have that, and the tests ran without it",
			Fix: "If the tests need it, move it to a path that git does not ignore. If it is built or fetched and must stay out of git, say how to get it in a line `NOTE: …` that names it.",
		})
	}
	changes, err := w.readableChanges(ctx, claim.Base, claim.Head)
	if err != nil {
		return claim, err
	}
	var withheld []string
	for _, change := range changes {
		why := w.ws.Secret(ctx, w.checkout.Dir, change)
		finding := referee.Finding{Check: "commit", Path: change.Path, Message: "Pear will not commit this file, since " + why, Fix: "Take the key out, and read it from the environment at run time. In a test, make one up or generate it."}
		switch {
		case why == "":
		case change.Old.Exists() || syntax.LanguageOf(change.Path) != "" || project.IsTest(change.Path):
			claim.Faults = append(claim.Faults, finding)
		default:
			finding.Message, finding.Fix = finding.Message+", so the tests ran without it", "Make the code and the tests work without it."
			claim.LeftOut, withheld = append(claim.LeftOut, finding), append(withheld, change.Path)
		}
	}
	claim.Head, err = w.without(ctx, claim.Base, claim.Head, withheld)
	return claim, err
}

// largeFile is the size past which a person would want to know of a file before they push it.
const largeFile = 1 << 20

// screen takes the files that hold secrets out of a commit's tree, and names those that are large or binary.
func (w *Work) screen(ctx context.Context, parent, tree workspace.Tree) (workspace.Tree, error) {
	changes, err := w.readableChanges(ctx, parent, tree)
	if err != nil {
		return "", err
	}
	var withheld, unusual []string
	for _, change := range changes {
		if why := w.ws.Secret(ctx, w.checkout.Dir, change); why != "" {
			w.run.Warn("Not committing %s: %s. It is left in your tree.", change.Path, why)
			withheld = append(withheld, change.Path)
		} else if what := describeIfUnusual(filepath.Join(w.checkout.Dir, change.Path)); change.New.Regular() && what != "" {
			unusual = append(unusual, change.Path+" ("+what+")")
		}
	}
	if len(unusual) > 0 {
		w.run.Warn("Committing %s. See that it belongs in git before you push.", text.Some(unusual))
	}
	return w.without(ctx, parent, tree, withheld)
}

// readableChanges lists the work between two trees, and sees that the checkout has the files.
func (w *Work) readableChanges(ctx context.Context, from, to workspace.Tree) ([]workspace.Change, error) {
	if !w.copied || !w.checkout.Holds(w.Tree()) {
		if _, err := w.Checkout(ctx); err != nil {
			return nil, err
		}
	}
	changes, err := w.ws.Changes(ctx, from, to)
	return w.withoutDocuments(changes), err
}

func describeIfUnusual(file string) string {
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	} else if info.Size() > largeFile {
		return fmt.Sprintf("%.1f MiB", float64(info.Size())/(1<<20))
	}
	if contents, _ := text.ReadFile(file); strings.ContainsRune(contents, 0) { // What cannot be read holds nothing.
		return "binary"
	}
	return ""
}

// warnOfExtras names what the run's checkout has, and the user's tree does not get.
func (w *Work) warnOfExtras() {
	if w.checkout == nil || !w.copied {
		return
	}
	if packages := w.checkout.Installed(); len(packages) > 0 {
		w.run.Warn("The run's checkout has packages that your tree lacks: %s. Install the project's dependencies again.", text.Some(packages))
	}
	isCode := func(name string) bool { return syntax.LanguageOf(name) != "" }
	isCache := regexp.MustCompile(`(cache|coverage)/?$`).MatchString
	if files := append(slices.DeleteFunc(w.checkout.Made(), isCache), w.checkout.Altered(isCode)...); len(files) > 0 {
		w.run.Warn("Git ignores %s, so neither your tree nor a commit has what the agents made there. If you need it, copy it from %s before the next run.", text.Some(files), w.checkout.Dir)
	}
}
