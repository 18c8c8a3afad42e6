// Package codeblock finds the files and the JSON in a model's answer.
package codeblock

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// File is a file that an answer spells out.
type File struct {
	Path     string // as the answer gave it, and so not to be trusted; empty if it gave none
	Language string
	Content  string
}

// Extract returns the files in an answer's code blocks, in order. Blocks for
// one path are joined. Commands, diffs and samples of output are left out.
func Extract(answer string) []File {
	var files []File
	for _, b := range blocks(answer) {
		file := b.file()
		if !isFile(file) {
			continue
		}
		if i := slices.IndexFunc(files, func(f File) bool { return f.Path == file.Path }); i >= 0 && file.Path != "" {
			files[i].Content += file.Content
		} else {
			files = append(files, file)
		}
	}
	return files
}

func (b block) file() File {
	language, named := readInfo(b.info)
	lines := b.lines
	first := 0
	if len(lines) > 1 && (strings.HasPrefix(lines[0], "#!") || strings.HasPrefix(lines[0], "<?")) {
		first = 1
	}
	if len(lines) > 0 {
		// The comment is a label, not content: in a JSON file it would be an error.
		if commented := pathInComment(lines[first]); commented != "" && (named == "" || named == commented) {
			named, lines = commented, slices.Delete(slices.Clone(lines), first, first+1)
		}
	}
	if named == "" && !isSample(language) {
		named = pathInCaption(b.caption)
	}
	if language == "" {
		language = strings.TrimPrefix(path.Ext(named), ".")
	}
	content := strings.Join(lines, "\n")
	if len(lines) > 0 {
		content += "\n"
	}
	return File{Path: named, Language: language, Content: content}
}

var (
	diffStart = regexp.MustCompile(`\A\s*(diff --git |--- \S.*\n\+\+\+ |@@ -\d|\*\*\* Begin Patch|<{7} SEARCH)`)
	// elision stands for code that the model did not repeat; writing it would delete that code.
	elision = regexp.MustCompile(`(?im)^\s*(//|#|/\*|<!--)\s*(\.\.\.|…)\s*\(?(the )?(existing|rest of|unchanged|remaining)\b`)
)

func isFile(f File) bool {
	switch {
	case f.Language == "diff", f.Language == "patch", diffStart.MatchString(f.Content):
		return path.Ext(f.Path) == ".diff" || path.Ext(f.Path) == ".patch"
	case strings.HasPrefix(f.Content, "$ "), elision.MatchString(f.Content):
		return false
	case f.Path != "", strings.HasPrefix(f.Content, "#!"):
		return true
	}
	isCommand := slices.Contains([]string{"sh", "bash", "zsh", "shell", "fish", "powershell", "cmd"}, f.Language)
	isProse := slices.Contains([]string{"", "text", "txt", "plain", "plaintext", "mermaid"}, f.Language)
	return !isCommand && !isProse && !isSample(f.Language) && strings.TrimSpace(f.Content) != ""
}

func isSample(language string) bool {
	return slices.Contains([]string{"console", "terminal", "shell-session", "shellsession", "pycon", "output", "stdout", "log"}, language)
}
