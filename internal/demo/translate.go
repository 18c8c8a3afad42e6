package demo

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"
)

// translate tells a script's story in another language. The original's Go files go, and the translation's
// files come into the project, branch or step under which it lists them. Each line
// "say|OLD|NEW" of the translation's header changes the words of all that stays.
func translate(original, translation *txtar.Archive) (*txtar.Archive, error) {
	var pairs []string
	for line := range strings.Lines(string(translation.Comment)) {
		if words := strings.Split(strings.TrimSpace(line), "|"); len(words) == 3 && words[0] == "say" {
			pairs = append(pairs, words[1:]...)
		}
	}
	replacer := strings.NewReplacer(pairs...)
	reword := func(data []byte) []byte { return []byte(replacer.Replace(string(data))) }

	var files []txtar.File
	for _, file := range original.Files {
		if path.Ext(file.Name) != ".go" && file.Name != "go.mod" {
			files = append(files, txtar.File{Name: file.Name, Data: reword(file.Data)})
		}
	}
	at := 0
	for _, file := range translation.Files {
		if !isHeading(file.Name) {
			files = slices.Insert(files, at, file)
			at++
			continue
		}
		at = 1 + slices.IndexFunc(files, func(f txtar.File) bool { return f.Name == file.Name })
		if at == 0 {
			return nil, fmt.Errorf("a demo's translation has the section %q, which its original lacks", file.Name)
		}
	}
	return &txtar.Archive{Comment: reword(original.Comment), Files: files}, nil
}

func isHeading(name string) bool {
	return strings.HasPrefix(name, "step ") || strings.HasPrefix(name, "branch ")
}
