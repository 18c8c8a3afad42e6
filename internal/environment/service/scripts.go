package service

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"pear/internal/environment/address"
	"pear/internal/text"
	"pear/internal/workspace"
)

var (
	holdsScripts = regexp.MustCompile(`(^|/)(package\.json|(GNUm|[Mm])akefile|[^/]*test[^/]*\.sh)$`)
	// notForTests matches a script of a package.json, or a rule of a Makefile, that no test command would call.
	notForTests = regexp.MustCompile(`(?m)"(dev|start|deploy|release|[\w:-]*(prod|staging))[\w:-]*" *: *"([^"\\]|\\.)*"` +
		`|^(dev|run|start|deploy|release|[\w-]*(prod|staging)[\w-]*):.*(\n\t.*)*`)
)

// scriptFiles reads the files in which the project's own test command may set an address, if the suite runs through that.
func scriptFiles(r Request, tree []workspace.File) (files []*variablesFile) {
	if r.Suite.Through == "" {
		return nil
	}
	dir := cmp.Or(r.Suite.From, r.Suite.Dir)
	for _, file := range tree {
		inside := dir == "." || strings.HasPrefix(file.Path, dir+"/")
		if !inside || !holdsScripts.MatchString(file.Path) || !file.Regular() || isFixture(file.Path) {
			continue
		}
		if data, err := text.ReadBytes(filepath.Join(r.Site.Dir, file.Path)); err == nil {
			scripts := notForTests.ReplaceAllStringFunc(text.Decode(data), func(script string) string { return strings.Repeat(" ", len(script)) })
			files = append(files, &variablesFile{file.Path, data, address.FromScripts(file.Path, scripts)})
		}
	}
	return files
}
