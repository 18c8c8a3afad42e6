package toolloop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/text"
)

// page is how much a tool gathers before it stops, with room left to say so.
const page = maxOutput - 1<<10

func (t tree) read(_ context.Context, input gjson.Result) (string, error) {
	content, err := t.load(input.Get("path").Str)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	number, first := 0, int(input.Get("line").Int())
	for line := range strings.Lines(text.Decode([]byte(content))) {
		if number++; number < first {
			continue
		}
		if b.Len() > 0 && b.Len()+len(line) > page {
			return fmt.Sprintf("%s[the file goes on at line %d]", b.String(), number), nil
		}
		b.WriteString(line)
	}
	return b.String(), nil
}

func (t tree) write(_ context.Context, input gjson.Result) (string, error) {
	return "Written.", t.save(input.Get("path").Str, input.Get("content").Str)
}

func (t tree) edit(_ context.Context, input gjson.Result) (string, error) {
	path, before, after := input.Get("path").Str, input.Get("old").Str, input.Get("new").Str
	content, err := t.load(path)
	if err != nil {
		return "", err
	}
	if strings.Contains(content, "\r\n") && !strings.Contains(before+after, "\r") {
		before, after = strings.ReplaceAll(before, "\n", "\r\n"), strings.ReplaceAll(after, "\n", "\r\n")
	}
	if n := strings.Count(content, before); n != 1 {
		return "", fmt.Errorf("the old text occurs %d times in %s, and must occur once; read the file and copy it exactly", n, path)
	}
	return "Edited.", t.save(path, strings.Replace(content, before, after, 1))
}

func (t tree) list(ctx context.Context, input gjson.Result) (string, error) {
	return t.gather(ctx, input.Get("path").Str, func(b *strings.Builder, name string) { b.WriteString(name + "\n") })
}

func (t tree) search(ctx context.Context, input gjson.Result) (string, error) {
	pattern, err := regexp.Compile(input.Get("pattern").Str)
	if err != nil {
		return "", err
	}
	return t.gather(ctx, input.Get("path").Str, func(b *strings.Builder, name string) {
		content, err := t.load(name)
		if err != nil || strings.Contains(content, "\x00") {
			return
		}
		number := 0
		for line := range strings.Lines(content) {
			if number++; b.Len() <= page && pattern.MatchString(strings.TrimRight(line, "\r\n")) {
				fmt.Fprintf(b, "%s:%d: %s\n", name, number, text.Line(line, 200))
			}
		}
	})
}

var errFull = errors.New("the page is full")

// gather visits the files below a folder until a page is full. It passes over
// dependencies and build output, unless the folder is one.
func (t tree) gather(ctx context.Context, folder string, visit func(b *strings.Builder, name string)) (string, error) {
	top, err := t.locate(cmp.Or(folder, "."))
	if err != nil {
		return "", err
	}
	bulk := []string{"node_modules", "vendor", "target", "dist", ".venv", "venv", "__pycache__"}
	var b strings.Builder
	err = fs.WalkDir(t.root.FS(), top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name == top:
			return err
		case err != nil:
		case entry.IsDir() && name != top && (t.offLimits(name) || slices.Contains(bulk, entry.Name())):
			return fs.SkipDir
		case b.Len() > page:
			return errFull
		case !entry.IsDir() && !t.offLimits(name):
			visit(&b, name)
		}
		return ctx.Err()
	})
	if errors.Is(err, errFull) || b.Len() > page {
		return b.String() + "[there is more; ask for less]", nil
	}
	return b.String(), err
}
