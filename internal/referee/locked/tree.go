package locked

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/syntax"
	"pear/internal/text"
	"pear/internal/workspace"
)

// repository asks git on behalf of one comparison. It keeps the first error,
// which voids the result, so that the rules need not pass errors along.
type repository struct {
	ctx context.Context
	ws  *workspace.Workspace
	err error
}

func (r *repository) note(err error) {
	if r.err == nil && !errors.Is(err, fs.ErrNotExist) {
		r.err = err
	}
}

func (r *repository) store(contents string) *workspace.Entry {
	entry, err := r.ws.Store(r.ctx, []byte(contents))
	r.note(err)
	return &entry
}

// tree is one side of a comparison. It reads nothing until asked, and nothing twice.
type tree struct {
	*repository
	name  workspace.Tree
	texts map[string]string
	paths []string
}

func (r *repository) tree(name workspace.Tree) *tree {
	return &tree{repository: r, name: name, texts: map[string]string{}}
}

// mostRead bounds the bytes of a file that is compared by its contents.
const mostRead = 8 << 20

// bytes returns a file as git holds it. A missing file is empty. A huge one reads
// as binary data that is just its name in git, which still tells two versions apart.
func (t *tree) bytes(path string) []byte {
	data, err := t.ws.ReadStart(t.ctx, t.name, path, mostRead+1)
	t.note(err)
	if len(data) <= mostRead {
		return data
	}
	file, err := t.ws.File(t.ctx, t.name, path)
	t.note(err)
	return []byte(hugeFile + file.Blob)
}

const hugeFile = "\x00huge "

// tooLarge reports code of which either version cannot be parsed for its size.
func (c *comparison) tooLarge(f *file) bool {
	large := func(src string) bool { return strings.HasPrefix(src, hugeFile) || syntax.TooLarge(src) }
	return large(c.base.text(f.Path)) || large(c.head.text(f.Path))
}

// text returns a file's text, with plain line endings unless it is binary.
func (t *tree) text(path string) string {
	if contents, known := t.texts[path]; known {
		return contents
	}
	contents := text.Verbatim(t.bytes(path))
	if !isBinary(contents) {
		contents = strings.ReplaceAll(contents, "\r\n", "\n")
	}
	t.texts[path] = contents
	return contents
}

func isBinary(contents string) bool { return strings.Contains(contents, "\x00") }

// grep lists the files among some pathspecs that match an extended regular expression.
func (t *tree) grep(expression string, pathspecs ...string) []string {
	paths, err := t.ws.Grep(t.ctx, t.name, expression, pathspecs...)
	t.note(err)
	return slices.DeleteFunc(paths, project.IsInstalled)
}

// testsSay reports whether a test or its helper matches an extended regular expression.
func (t *tree) testsSay(expression string) bool {
	return slices.ContainsFunc(t.grep(expression, project.TestPathspecs()...), project.IsTest)
}

// has reports whether any file passes a test.
func (t *tree) has(test func(path string) bool) bool {
	if t.paths == nil {
		files, err := t.ws.Files(t.ctx, t.name)
		t.note(err)
		t.paths = make([]string, 0, len(files))
		for _, file := range files {
			t.paths = append(t.paths, file.Path)
		}
	}
	return slices.ContainsFunc(t.paths, test)
}

// hasTests reports whether a folder holds tests in a language, or in any if it is empty.
func (t *tree) hasTests(dir string, language syntax.Language) bool {
	return t.has(func(path string) bool {
		if !within(dir, path) || language != "" && family(path) != language {
			return false
		}
		return family(path) == syntax.Rust || project.IsTestCode(path) && !isLoaded(path) || project.IsTest(path) && (strings.HasSuffix(path, ".rb") || strings.HasSuffix(path, ".php"))
	})
}
