package pair

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/project"
	"pear/internal/syntax"
	"pear/internal/task"
	"pear/internal/workspace"
)

// changedFiles lists the files that the feature has added or changed: its tests, or its code.
func (p *Pair) changedFiles(ctx context.Context, r *engine.Run, since string, tests bool) (paths []string, err error) {
	changes, err := r.Work.Changed(ctx, since)
	for _, change := range changes {
		if change.New.Regular() && project.IsTest(change.Path) == tests && !p.isDocument(change.Path) {
			paths = append(paths, change.Path)
		}
	}
	return paths, err
}

func (p *Pair) sourceFiles(ctx context.Context, r *engine.Run) ([]string, error) {
	return p.changedFiles(ctx, r, engine.Origin, false)
}

// signatures returns the declarations of some files in a tree, by their names.
func signatures(ctx context.Context, r *engine.Run, tree workspace.Tree, paths []string) map[string]string {
	all := map[string]string{}
	for _, path := range paths {
		if source, err := r.Workspace.ReadCode(ctx, tree, path); err == nil && !project.IsTest(path) { // It may be in the other tree only.
			for name, signature := range syntax.Signatures(path, source) {
				all[name] = strings.TrimPrefix(all[name]+"\n"+signature, "\n")
			}
		}
	}
	return all
}

var identifier = regexp.MustCompile(`[\pL_$][\pL\pN_$]*`)

// bare is a declared name without the type that it is a method of.
func bare(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// added lists the identifiers on the lines that some files have gained since a pin.
func added(ctx context.Context, r *engine.Run, since string, paths []string) (words []string, err error) {
	if len(paths) == 0 {
		return nil, nil
	}
	diff, err := r.Workspace.Diff(ctx, r.Work.Pinned(since), r.Work.Tree(), paths...)
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "+++") {
			words = append(words, identifier.FindAllString(line, -1)...)
		}
	}
	return words, err
}

// noteUses records the names that the code of the unit in hand mentions.
func (p *Pair) noteUses(ctx context.Context, r *engine.Run) error {
	paths, err := p.changedFiles(ctx, r, task.Start, false)
	if err != nil {
		return err
	}
	words, err := added(ctx, r, task.Start, paths)
	u := p.Units[p.Subject]
	u.Uses = slices.Compact(slices.Sorted(slices.Values(append(u.Uses, words...))))
	return err
}

// unitsUsing lists the begun units that implement or mention one of the names, or whose own signatures do.
func (p *Pair) unitsUsing(names []string, declared map[string]string) (units []string) {
	for _, u := range p.Outline.Units {
		mentions := slices.Clone(p.Units[u.Name].Uses)
		for _, symbol := range append([]string{u.Name}, u.Symbols...) {
			mentions = append(mentions, bare(symbol))
			for name, signature := range declared {
				if bare(symbol) == bare(name) {
					mentions = append(mentions, identifier.FindAllString(name+" "+signature, -1)...)
				}
			}
		}
		if p.Units[u.Name].Status != event.Pending && overlap(names, mentions) {
			units = append(units, u.Name)
		}
	}
	return units
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(s string) bool { return slices.Contains(b, s) })
}
