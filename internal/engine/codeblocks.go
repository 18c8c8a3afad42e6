package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/aymanbagabas/go-udiff"

	"pear/internal/agent/codeblock"
	"pear/internal/event"
	"pear/internal/referee/locked"
	"pear/internal/syntax"
	"pear/internal/text"
	"pear/internal/workspace"
)

// applyCodeBlocks writes the files of an agent that answered with code blocks
// and changed nothing itself. They are then judged like any other change.
func (r *Run) applyCodeBlocks(ctx context.Context, s Step, reply *Reply) error {
	signalled := func(word string) bool { _, ok := reply.Signal(word); return ok }
	if reply.After != reply.Before || reply.Failure != "" || slices.ContainsFunc([]string{dispute, question, untestable}, signalled) {
		return nil
	}
	blocks, err := r.placeBlocks(ctx, codeblock.Extract(reply.Text))
	if err != nil {
		return err
	}
	for _, block := range blocks {
		if problem := r.blockProblem(ctx, s, reply.Before, block); problem != "" {
			reply.Failure = fmt.Sprintf("the code block for %s %s, so none of the answer was applied", block.Path, problem)
			return nil
		}
	}
	files := map[string][]byte{}
	for _, block := range blocks {
		if wanted, err := r.askToOverwrite(ctx, reply.Before, block); err != nil {
			return err
		} else if wanted {
			files[r.Workspace.Abs(block.Path)] = []byte(block.Content)
		}
	}
	if len(files) == 0 {
		return nil
	}
	if err := r.writeFiles(ctx, files); err != nil {
		return err
	}
	r.Say("Wrote %s from the answer's code blocks.", text.Count(len(files), "file"))
	// What the person edited at the gates above is no part of the step.
	reply.After = r.Tree()
	reply.Before, err = r.WithOnly(ctx, reply.After, reply.Before, func(path string) bool { return files[r.Workspace.Abs(path)] != nil })
	return err
}

// placeBlocks gives each block a path from the root, and joins those that share one.
func (r *Run) placeBlocks(ctx context.Context, blocks []codeblock.File) (placed []codeblock.File, err error) {
	for _, block := range blocks {
		if block.Path == "" {
			if block.Path, err = r.askForPath(ctx, block); err != nil {
				return nil, err
			} else if block.Path == "" {
				continue
			}
		}
		block.Path = r.fromRoot(block.Path)
		if i := slices.IndexFunc(placed, func(b codeblock.File) bool { return b.Path == block.Path }); i >= 0 {
			placed[i].Content += block.Content
		} else {
			placed = append(placed, block)
		}
	}
	return placed, nil
}

func (r *Run) fromRoot(path string) string {
	if rel, inside := r.Workspace.Rel(path); inside && filepath.IsAbs(path) {
		return rel
	}
	return filepath.Clean(path)
}

// blockProblem says why a block may not be written, if it may not.
func (r *Run) blockProblem(ctx context.Context, s Step, before workspace.Tree, block codeblock.File) string {
	if problem := r.pathProblem(ctx, block.Path); problem != "" {
		return "names " + problem
	}
	if _, missing := r.Workspace.Read(ctx, before, block.Path); s.Blind != nil && missing == nil && !locked.IsTest(block.Path) {
		return "would replace code that a blind step cannot see"
	}
	if err := syntax.Check(block.Path, []byte(block.Content)); err != nil {
		return "has a syntax error (" + err.Error() + ")"
	}
	return ""
}

// pathProblem says what a path from the root is, if no answer may be written to it.
func (r *Run) pathProblem(ctx context.Context, path string) string {
	if !filepath.IsLocal(path) || !r.Workspace.Holds(ctx, path) {
		return "a path outside the tree, or one that git ignores"
	}
	abs := r.Workspace.Abs(path)
	if r.isProtected(abs) {
		return "a file that no step may change"
	}
	if info, err := os.Lstat(abs); err == nil && !info.Mode().IsRegular() || errors.Is(err, syscall.ENOTDIR) {
		return "a folder, a link, or a path through a file"
	}
	return ""
}

// askForPath returns where the person puts a block, or nothing if it is only an example.
func (r *Run) askForPath(ctx context.Context, block codeblock.File) (string, error) {
	for {
		r.Preface(ctx, text.Fence(block.Language, text.Clip(block.Content, 2000)))
		answer, err := r.Ask(ctx, event.Gate{
			Question: "This code block names no file. Where does it belong?",
			Choices:  []event.Choice{{Name: "answer", Asks: "Path from the repository's root"}, {Name: "skip", Help: "it is only an example"}, Quit},
		}, "skip")
		if answer.Choice != "answer" {
			return "", err
		}
		path := r.fromRoot(strings.TrimSpace(answer.Text))
		if problem := r.pathProblem(ctx, path); problem == "" {
			return path, err
		} else if !r.Answered(ctx) {
			r.Warn("%s is %s.", path, problem)
		}
	}
}

// askToOverwrite reports whether a block is to be written, asking if its file exists.
func (r *Run) askToOverwrite(ctx context.Context, before workspace.Tree, block codeblock.File) (bool, error) {
	earlier, missing := r.Workspace.Read(ctx, before, block.Path)
	if missing != nil || string(earlier) == block.Content {
		return missing != nil, nil
	}
	if !r.Answered(ctx) {
		r.Show(event.Event{Kind: event.Diff, Text: udiff.Unified("a/"+block.Path, "b/"+block.Path, string(earlier), block.Content)})
	}
	answer, err := r.Ask(ctx, event.Gate{
		Question: "Overwrite " + block.Path + " with the answer's code block?",
		Choices:  []event.Choice{{Name: "approve", Help: "write it; the referee still judges it"}, {Name: "skip", Help: "keep the file as it is"}, Quit},
	}, "approve")
	return answer.Choice == "approve", err
}
