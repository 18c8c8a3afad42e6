package sprint

import (
	"context"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/store"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// survey finds out what one tree has of the stories' proofs. It runs no test, and remembers its answers.
// What git can no longer read of a story's past counts as no evidence against the story.
type survey struct {
	ws    *workspace.Workspace
	tree  workspace.Tree
	files []workspace.File

	conditions map[string]condition
	evaluated  map[string][]store.Assertion
	texts      map[string]string
}

func newSurvey(ctx context.Context, ws *workspace.Workspace, tree workspace.Tree) (*survey, error) {
	files, err := ws.Files(ctx, tree)
	if err != nil {
		return nil, err
	}
	return &survey{
		ws: ws, tree: tree, files: files,
		conditions: map[string]condition{}, evaluated: map[string][]store.Assertion{}, texts: map[string]string{},
	}, nil
}

// blob returns the tree's version of a file, or nothing.
func (s *survey) blob(name string) string {
	if i, found := workspace.Find(s.files, name); found {
		return s.files[i].Blob
	}
	return ""
}

func (s *survey) text(ctx context.Context, name string) string {
	if _, known := s.texts[name]; !known && s.blob(name) != "" {
		contents, err := s.ws.ReadText(ctx, s.tree, name)
		if err != nil {
			return ""
		}
		s.texts[name] = contents
	}
	return s.texts[name]
}

func keyOf(record any) string {
	data, _ := json.Marshal(record) // It was read from JSON.
	return string(data)
}

// evaluate is the function of that name, for a folder that holds the tree.
func (s *survey) evaluate(ctx context.Context, root string, assertions []store.Assertion) ([]store.Assertion, error) {
	key := keyOf(assertions)
	if _, known := s.evaluated[key]; !known {
		results, err := evaluate(ctx, root, assertions)
		if err != nil {
			return nil, err
		}
		s.evaluated[key] = results
	}
	return slices.Clone(s.evaluated[key]), nil
}

func (s *survey) condition(ctx context.Context, proof store.Proof, others []store.ProofTest) condition {
	key := keyOf(proof)
	if known, is := s.conditions[key]; is {
		return known
	}
	found := condition{edited: slices.ContainsFunc(proof.Files, func(f store.ProofFile) bool { return s.blob(f.Path) != f.Seen })}
	// Files that are back as the referee passed them have their proof again.
	restored := found.edited && !slices.ContainsFunc(proof.Files, func(f store.ProofFile) bool { return s.blob(f.Path) != f.New })
	shown := false // by a test that is known to pass, or that has only moved
	for _, test := range proof.Tests {
		moved := false
		switch {
		case restored && s.declares(ctx, test):
			test.Status = string(testrun.Passed)
		case s.blob(test.File) == test.Seen, test.Seen == "" && test.Status != missing:
		case s.declares(ctx, test):
			found.edited = true
			if test.Status == missing {
				test.Status = string(testrun.Passed)
			}
		case len(s.newHomes(ctx, proof, test, others)) > 0:
			found.edited, moved = true, true
		default:
			test.Status = missing
		}
		shown = shown || moved || !found.edited && test.Status == string(testrun.Passed)
		found.tests = append(found.tests, test)
	}
	found.edited = found.edited && !restored
	found.reverted = !shown && s.lacksWork(ctx, proof)
	if ctx.Err() == nil {
		s.conditions[key] = found
	}
	return found
}

// declares reports whether a test's file still has it, as far as reading can tell.
func (s *survey) declares(ctx context.Context, test store.ProofTest) bool {
	if s.blob(test.File) == "" {
		return false
	}
	found, err := regexp.MatchString(test.Pattern, s.text(ctx, test.File))
	return found || err != nil
}

// newHomes lists the files that have come to declare a test since its story landed.
func (s *survey) newHomes(ctx context.Context, proof store.Proof, test store.ProofTest, others []store.ProofTest) []string {
	if test.Pattern == "" {
		return nil
	}
	alike := "*" + path.Ext(test.File)
	now, _ := s.ws.Grep(ctx, s.tree, test.Pattern, alike)
	if len(now) == 0 {
		return nil
	}
	then, _ := s.ws.Grep(ctx, workspace.Tree(proof.After), test.Pattern, alike)
	return slices.DeleteFunc(now, func(file string) bool {
		taken := slices.ContainsFunc(others, func(other store.ProofTest) bool { return other.File == file && other.Pattern == test.Pattern })
		return taken || slices.Contains(then, file)
	})
}

// lacksWork reports whether every change that a story made has been taken back.
func (s *survey) lacksWork(ctx context.Context, proof store.Proof) bool {
	var editedSince []store.ProofFile
	for _, f := range proof.Files {
		switch now := s.blob(f.Path); {
		case now == f.New, f.Old == "" && (now != "" || s.hasRenamed(f)):
			return false
		case now != f.Old && now != "":
			editedSince = append(editedSince, f)
		}
	}
	for _, f := range editedSince {
		if !s.lacksChange(ctx, f) {
			return false
		}
	}
	return len(proof.Files) > 0
}

func (s *survey) hasRenamed(f store.ProofFile) bool {
	return slices.ContainsFunc(s.files, func(other workspace.File) bool { return other.Blob == f.New && !other.Empty() })
}

// lacksChange reports whether to revert a story's change of a file would change nothing.
func (s *survey) lacksChange(ctx context.Context, f store.ProofFile) bool {
	if f.New == "" {
		return true
	}
	version := func(blob string) workspace.Entry { return workspace.Entry{Mode: "100644", Blob: blob} }
	merged, err := s.ws.MergeFile(ctx, version(f.New), version(s.blob(f.Path)), version(f.Old))
	return err == nil && merged.Blob == s.blob(f.Path)
}

// patternFor returns a regular expression, for Go and git alike, that finds a test's declaration in its
// source: a part of its name in quotes, or as a function's. It is empty if the source has neither.
func patternFor(name, source string) string {
	parts := regexp.MustCompile(` > | › |::|/|\[| with data set |\(`).Split(name, -1)
	parts = append(parts, name[strings.LastIndex(name, ">")+1:], name)
	for _, part := range slices.Backward(parts) {
		part = regexp.QuoteMeta(strings.TrimSpace(part))
		if part == "" || strings.ContainsAny(part, "\r\n") {
			continue
		}
		for _, pattern := range []string{"[\"'`]" + part + "[\"'`]", "(def|fn|fun|func|function|void|Task) +" + part + ` *\(`} {
			if found, _ := regexp.MatchString(pattern, source); found {
				return pattern
			}
		}
	}
	return ""
}
