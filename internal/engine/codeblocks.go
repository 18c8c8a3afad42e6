package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"pear/internal/agent/codeblock"
	"pear/internal/event"
	"pear/internal/referee/locked"
	"pear/internal/syntax"
	"pear/internal/text"
)

// applyCodeBlocks writes the files of an agent that answered with code blocks
// and changed nothing itself. They are then judged like any other change.
func (r *Run) applyCodeBlocks(ctx context.Context, s Step, reply *Reply) error {
	signalled := func(word string) bool { _, ok := reply.Signal(word); return ok }
	if reply.After != reply.Before || reply.Failure != "" || slices.ContainsFunc([]string{dispute, question, untestable}, signalled) {
		return nil
	}
	files := map[string][]byte{}
	for _, block := range codeblock.Extract(reply.Text) {
		var err error
		if block.Path == "" {
			if block.Path, err = r.askForPath(ctx, block); err != nil {
				return err
			} else if block.Path == "" {
				continue
			}
		}
		path := filepath.ToSlash(filepath.Clean(block.Path))
		if rel, inside := r.Workspace.Rel(block.Path); inside {
			path = rel
		}
		earlier, missing := r.Workspace.Read(ctx, reply.Before, path)
		if problem := r.blockProblem(ctx, path, block.Content, s.Blind != nil && missing == nil); problem != "" {
			reply.Failure = fmt.Sprintf("the code block for %s %s, so none of the answer was applied", block.Path, problem)
			return nil
		}
		if missing == nil {
			if ok, err := r.askToOverwrite(ctx, path, string(earlier), block.Content); err != nil {
				return err
			} else if !ok {
				continue
			}
		}
		files[r.Workspace.Abs(path)] = []byte(block.Content)
	}
	if len(files) == 0 {
		return nil
	}
	if err := r.writeFiles(ctx, files); err != nil {
		return err
	}
	r.Say("Wrote %s from the answer's code blocks.", text.Count(len(files), "file"))
	reply.After = r.Tree()
	return nil
}

// blockProblem says why a block may not be written, if it may not.
func (r *Run) blockProblem(ctx context.Context, path, content string, unseen bool) string {
	if !filepath.IsLocal(path) || !r.Workspace.Holds(ctx, path) {
		return "names a path outside the tree, or one that git ignores"
	}
	abs := r.Workspace.Abs(path)
	if slices.ContainsFunc(r.protected, func(p string) bool { return abs == p || strings.HasPrefix(abs, p+"/") }) {
		return "names a file that no step may change"
	}
	if info, err := os.Lstat(abs); err == nil && !info.Mode().IsRegular() {
		return "names a folder or a link"
	}
	if unseen && !locked.IsTest(path) {
		return "would replace code that a blind step cannot see"
	}
	if err := syntax.Check(path, []byte(content)); err != nil {
		return "has a syntax error (" + err.Error() + ")"
	}
	return ""
}

func (r *Run) askForPath(ctx context.Context, block codeblock.File) (string, error) {
	r.Present(text.Fence(block.Language, text.Clip(block.Content, 2000)))
	answer, err := r.Ask(ctx, event.Gate{
		Question: "This code block names no file. Where does it belong?",
		Choices:  []event.Choice{{Name: "answer", Asks: "Path from the repository's root"}, {Name: "skip", Help: "it is only an example"}, Quit},
	}, "skip")
	if answer.Choice != "answer" {
		return "", err
	}
	return strings.TrimSpace(answer.Text), err
}

func (r *Run) askToOverwrite(ctx context.Context, path, earlier, content string) (bool, error) {
	if earlier == content {
		return false, nil
	}
	r.Show(event.Event{Kind: event.Diff, Title: path, Text: udiff.Unified("a/"+path, "b/"+path, earlier, content)})
	answer, err := r.Ask(ctx, event.Gate{
		Question: "Overwrite " + path + " with the answer's code block?",
		Choices:  []event.Choice{{Name: "approve", Help: "write it; the referee still judges it"}, {Name: "skip", Help: "keep the file as it is"}, Quit},
	}, "approve")
	return answer.Choice == "approve", err
}
