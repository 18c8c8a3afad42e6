package engine

import (
	"context"
	"path/filepath"

	"pear/internal/checkout"
	"pear/internal/project"
	"pear/internal/referee"
	"pear/internal/syntax"
	"pear/internal/text"
	"pear/internal/workspace"
)

// This file is about the work that no commit holds: files with keys, and paths that only a checkout has.

// AsCommitted turns a claim about a step into one about what a commit of its work would hold.
func (w *Work) AsCommitted(ctx context.Context, claim referee.Claim) (referee.Claim, error) {
	changes, err := w.readableChanges(ctx, claim.Base, claim.Head)
	if err != nil {
		return claim, err
	}
	claim.Faults = append(claim.Faults, w.checkoutPaths(ctx, claim.Base, changes)...)
	if claim.Kind == referee.Unrun {
		return claim, nil
	}
	claim.LeftOut = append(claim.LeftOut, w.ignoredFindings()...)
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

// checkoutPaths finds the files and links that have gained the path of a checkout. The tests would pass, for as long as it exists.
func (w *Work) checkoutPaths(ctx context.Context, base workspace.Tree, changes []workspace.Change) (findings []referee.Finding) {
	for _, change := range changes {
		file := filepath.Join(w.checkout.Dir, change.Path)
		var contents []byte
		if change.New.Regular() {
			contents, _ = text.ReadBytes(file) // What cannot be read, or is too large to, names nothing.
		} else if change.New.Exists() {
			contents, _ = w.ws.Read(ctx, w.Tree(), change.Path) // The checkout turns links to the user's tree.
		}
		mentions := checkout.Mentions(contents)
		if mentions == 0 {
			continue
		}
		if old, _ := w.ws.ReadStart(ctx, base, change.Path, text.MaxFile); mentions > checkout.Mentions(old) { // A new file had none.
			findings = append(findings, referee.Finding{
				Check: "commit", Path: change.Path, Message: "this names the temporary folder that you work in, which neither the user nor a clone has",
				Fix: "Use a path that is relative to the file, or to the project's root.",
			})
		}
	}
	return findings
}

// screen takes the files that hold secrets out of a commit's tree.
func (w *Work) screen(ctx context.Context, parent, tree workspace.Tree) (workspace.Tree, error) {
	changes, err := w.readableChanges(ctx, parent, tree)
	if err != nil {
		return "", err
	}
	var withheld []string
	for _, change := range changes {
		if why := w.ws.Secret(ctx, w.checkout.Dir, change); why != "" {
			w.run.Warn("Not committing %s: %s. It is left in your tree.", change.Path, why)
			withheld = append(withheld, change.Path)
		}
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
