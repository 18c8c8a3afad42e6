package task

import (
	"context"
	"strings"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/text"
)

// Commit is a commit, and what a hook's refusal means for it.
type Commit struct {
	engine.Commit
	// Optional marks work that no agent could mend, such as documents or stubs.
	// If a hook refuses it, it stays uncommitted.
	Optional bool
}

func (c Commit) write(ctx context.Context, r *engine.Run) error {
	if c.Documents == nil {
		return nil
	}
	documents, err := c.Documents(ctx)
	if err != nil {
		return err
	}
	return r.Work.Write(ctx, documents)
}

// Documents turns texts that hold agents' words, by path from the root, into documents without control sequences or keys.
func Documents(r *engine.Run, texts map[string]string) engine.Documents {
	files := make(engine.Documents, len(texts))
	for path, contents := range texts {
		if strings.HasSuffix(path, ".md") {
			contents = text.Document(contents)
		}
		files[r.Workspace.Abs(path)] = []byte(r.Workspace.Secrets().Safe(contents))
	}
	return files
}

// WithDocuments returns a commit with some documents, which is not made if a hook refuses it.
func WithDocuments(message string, documents engine.Documents) Commit {
	return Commit{engine.Commit{Message: message, Type: "docs", Documents: func(context.Context) (engine.Documents, error) { return documents, nil }}, true}
}

// LandDocuments lands a commit of WithDocuments.
func LandDocuments(ctx context.Context, r *engine.Run, message string, documents engine.Documents) error {
	result, findings, err := Land(ctx, r, WithDocuments(message, documents))
	if result == Discarded {
		return fault.New(fault.NotDone, "%s", findings[0]).Hint("`pear resume` asks again, and `pear undo` drops the run.")
	}
	return err
}
