package experiment

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"

	"pear/internal/project"
	"pear/internal/referee"
	"pear/internal/referee/faults"
	"pear/internal/syntax"
)

// This file finds faults in the changed code.

// findMutants gives every changed line a turn before any has a second.
func (b *bench) findMutants(ctx context.Context, x referee.Experiment) (result referee.Result, err error) {
	sources, err := b.files(ctx, b.head(), x.Files)
	if err != nil {
		return result, err
	}
	var byTurn [][]faults.Fault
	for _, path := range x.Files {
		if sources[path] == nil || syntax.LanguageOf(path) == "" {
			continue
		}
		if project.IsMigration(path) { // The database is built before a mutant is made.
			continue
		}
		lines, err := b.changedLines(ctx, path)
		if err != nil {
			return result, err
		}
		turns := map[int]int{}
		for _, m := range syntax.Mutants(path, sources[path], func(line int) bool { return lines[line] }) {
			turn := turns[m.Line]
			if turn == len(byTurn) {
				byTurn = append(byTurn, nil)
			}
			byTurn[turn] = append(byTurn[turn], faults.Of(path, m))
			turns[m.Line]++
		}
	}
	return referee.Result{Mutants: slices.Concat(byTurn...)}, nil
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ \S+ \+(\d+)(?:,(\d+))? @@`)

func (b *bench) changedLines(ctx context.Context, path string) (map[int]bool, error) {
	base, head := string(b.claim.Base), string(b.claim.Head)
	diff, err := b.ws.Git(ctx, "--literal-pathspecs", "diff-tree", "-r", "-U0", "--text", "--ignore-space-at-eol", base, head, "--", path)
	lines := map[int]bool{}
	for _, hunk := range hunkHeader.FindAllStringSubmatch(diff, -1) {
		first, _ := strconv.Atoi(hunk[1])
		count, _ := strconv.Atoi(cmp.Or(hunk[2], "1"))
		for line := range count {
			lines[first+line] = true
		}
	}
	return lines, err
}

// findWildcards disarms the files that have gained a way for a value to equal everything.
func (b *bench) findWildcards(ctx context.Context, x referee.Experiment) (result referee.Result, err error) {
	code := slices.DeleteFunc(slices.Clone(x.Files), func(path string) bool { return syntax.LanguageOf(path) == "" })
	suspects, err := b.grep(ctx, b.claim.Head, faults.MayHoldWildcard, code)
	if err != nil || len(suspects) == 0 {
		return result, err
	}
	sources, err := b.files(ctx, b.head(), suspects)
	if err != nil {
		return result, err
	}
	for _, path := range suspects {
		before, _ := b.ws.ReadCode(ctx, b.claim.Base, path) // The file may be new.
		if patches := faults.Disarm(path, sources[path]); len(patches) > len(faults.Disarm(path, before)) {
			result.Patches = append(result.Patches, patches...)
		}
	}
	return result, nil
}
