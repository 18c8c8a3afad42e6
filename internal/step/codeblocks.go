package step

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"pear/internal/agent/codeblock"
	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/project"
	"pear/internal/syntax"
	"pear/internal/text"
	"pear/internal/workspace"
)

// applyCodeBlocks writes the files of an agent that answered with code blocks
// and changed nothing itself. They are then judged like any other change.
func applyCodeBlocks(ctx context.Context, r *engine.Run, s Step, reply *engine.Reply) error {
	signalled := func(word string) bool { _, ok := reply.Signal(word); return ok }
	if reply.After != reply.Before || reply.Failure != "" || slices.ContainsFunc([]string{Dispute, Question, Untestable}, signalled) {
		return nil
	}
	blocks, err := placeBlocks(ctx, r, codeblock.Extract(reply.Text))
	if err != nil {
		return err
	}
	for _, block := range blocks {
		if problem := blockProblem(ctx, r, s, reply.Before, block); problem != "" {
			reply.Failure = fmt.Sprintf("the code block for %s %s, so none of the answer was applied", block.Path, problem)
			return nil
		}
	}
	files := map[string][]byte{}
	for _, block := range blocks {
		if wanted, err := askToOverwrite(ctx, r, reply.Before, block); err != nil {
			return err
		} else if wanted {
			files[block.Path] = []byte(block.Content)
		}
	}
	if len(files) == 0 {
		return nil
	}
	tree, err := r.Workspace.WithFiles(ctx, r.Work.Tree(), files)
	if err != nil {
		return err
	}
	if err := r.Work.Set(ctx, tree); err != nil {
		return err
	}
	r.Say("Wrote %s from the answer's code blocks.", text.Count(len(files), "file"))
	// What the person edited at the gates above is no part of the step.
	reply.After = r.Work.Tree()
	reply.Before, err = r.Workspace.WithOnly(ctx, reply.After, reply.Before, func(path string) bool { return files[path] != nil })
	return err
}

// keepCodeBlocksApart is applyCodeBlocks for a step whose work stays apart. It asks nobody, and passes over a block that does not fit.
func keepCodeBlocksApart(ctx context.Context, r *engine.Run, s Step, reply *engine.Reply) (err error) {
	if reply.Left != reply.Before {
		return nil
	}
	files := map[string][]byte{}
	for _, block := range codeblock.Extract(reply.Text) {
		if block.Path = fromRoot(r, block.Path); block.Path != "." && blockProblem(ctx, r, s, reply.Before, block) == "" {
			files[block.Path] = append(files[block.Path], block.Content...)
		}
	}
	reply.Left, err = r.Workspace.WithFiles(ctx, reply.Before, files)
	return err
}

// placeBlocks gives each block a path from the root, and joins those that share one.
func placeBlocks(ctx context.Context, r *engine.Run, blocks []codeblock.File) (placed []codeblock.File, err error) {
	for _, block := range blocks {
		if block.Path == "" {
			if block.Path, err = askForPath(ctx, r, block); err != nil {
				return nil, err
			} else if block.Path == "" {
				continue
			}
		}
		block.Path = fromRoot(r, block.Path)
		if i := slices.IndexFunc(placed, func(b codeblock.File) bool { return b.Path == block.Path }); i >= 0 {
			placed[i].Content += block.Content
		} else {
			placed = append(placed, block)
		}
	}
	return placed, nil
}

// fromRoot takes a path that an agent gives in its checkout, or a person in their tree.
func fromRoot(r *engine.Run, path string) string {
	if _, rel, inside := strings.Cut(path, r.Workspace.Root+"/"); inside && filepath.IsAbs(path) {
		path = rel // A checkout's path ends in that of the user's tree.
	}
	return filepath.Clean(path)
}

// blockProblem says why a block may not be written, if it may not.
func blockProblem(ctx context.Context, r *engine.Run, s Step, before workspace.Tree, block codeblock.File) string {
	if problem := pathProblem(ctx, r, block.Path); problem != "" {
		return "names " + problem
	}
	if _, missing := r.Workspace.Read(ctx, before, block.Path); s.Blind != nil && missing == nil && !project.IsTest(block.Path) {
		return "would replace code that a blind step cannot see"
	}
	if err := syntax.Check(block.Path, []byte(block.Content)); err != nil {
		return "has a syntax error (" + err.Error() + ")"
	}
	return ""
}

// pathProblem says what a path from the root is, if no answer may be written to it.
func pathProblem(ctx context.Context, r *engine.Run, path string) string {
	if !filepath.IsLocal(path) || !r.Workspace.Holds(ctx, path) {
		return "a path outside the tree, or one that git ignores"
	}
	if r.Work.IsProtected(path) {
		return "a file that no step may change"
	}
	files, _ := r.Workspace.Files(ctx, r.Work.Tree()) // Writing the file would fail the same way.
	if slices.ContainsFunc(files, func(f workspace.File) bool {
		return f.Path == path && !f.Regular() || strings.HasPrefix(f.Path, path+"/") || strings.HasPrefix(path, f.Path+"/")
	}) {
		return "a folder, a link, or a path through a file"
	}
	return ""
}

// askForPath returns where the person puts a block, or nothing if it is only an example.
func askForPath(ctx context.Context, r *engine.Run, block codeblock.File) (string, error) {
	for {
		r.Preface(ctx, text.Fence(block.Language, text.Clip(block.Content, 2000)))
		answer, err := r.Ask(ctx, event.Gate{
			Question: "This code block names no file. Where does it belong?",
			Choices:  []event.Choice{{Name: "answer", Asks: "Path from the repository's root"}, {Name: "skip", Help: "it is only an example"}, engine.Quit},
		}, "skip")
		if answer.Choice != "answer" {
			return "", err
		}
		path := fromRoot(r, strings.TrimSpace(answer.Text))
		if problem := pathProblem(ctx, r, path); problem == "" {
			return path, err
		} else if !r.Answered(ctx) {
			r.WarnInPassing("%s is %s.", path, problem)
		}
	}
}

// askToOverwrite reports whether a block is to be written, asking if its file exists.
func askToOverwrite(ctx context.Context, r *engine.Run, before workspace.Tree, block codeblock.File) (bool, error) {
	earlier, missing := r.Workspace.Read(ctx, before, block.Path)
	if missing != nil || string(earlier) == block.Content {
		return missing != nil, nil
	}
	if !r.Answered(ctx) {
		r.Show(event.Event{Kind: event.Diff, Text: udiff.Unified("a/"+block.Path, "b/"+block.Path, string(earlier), block.Content)})
	}
	answer, err := r.Ask(ctx, event.Gate{
		Question: "Overwrite " + block.Path + " with the answer's code block?",
		Choices:  []event.Choice{{Name: "approve", Help: "write it; the referee still judges it"}, {Name: "skip", Help: "keep the file as it is"}, engine.Quit},
	}, "approve")
	return answer.Choice == "approve", err
}
