package task

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/prompt"
	"pear/internal/syntax"
	"pear/internal/text"
	"pear/internal/workspace"
)

// words returns those of the task's title and criteria.
func (t *Task) words(b Brief) map[string]bool {
	said := t.Title
	for _, c := range b.Criteria {
		said += "\n" + c.Text
	}
	all := wordsOf(said + "\n" + strings.ToLower(said)) // ShapeIndex may be in shape_index.go or in shapeindex.go.
	set := map[string]bool{}
	for _, word := range all {
		set[word] = len(word) > 2
	}
	return set
}

// folder is one line of the map.
type folder struct {
	path  string
	names []string
	// relevance is that of its best file.
	relevance float64
}

// shortMap lists the folders that hold code, each with a few files. What the
// task's words name comes first, so that it is never cut, and then the shallowest.
func shortMap(files []workspace.File, heldOut []string, words map[string]bool) string {
	const mostFolders, mostNames = 20, 12
	var code []string
	for _, file := range files {
		if syntax.LanguageOf(file.Path) != "" && project.IsOwn(file.Path) && !slices.Contains(heldOut, file.Path) {
			code = append(code, file.Path)
		}
	}
	folders := foldersOf(code, relevances(code, words))
	var items []string
	for _, f := range folders[:min(len(folders), mostFolders)] {
		item := f.path + "/: " + strings.Join(f.names[:min(len(f.names), mostNames)], " ")
		if more := len(f.names) - mostNames; more > 0 {
			item += fmt.Sprintf(" and %d more", more)
		}
		items = append(items, item)
	}
	if more := len(folders) - mostFolders; more > 0 {
		items = append(items, "… and "+text.Count(more, "more folder"))
	}
	return prompt.List(items)
}

// relevances scores each file by the task's words in its path. A word counts for less the more paths have it.
func relevances(files []string, words map[string]bool) map[string]float64 {
	paths := map[string][]string{}
	for _, file := range files {
		for _, word := range wordsOf(strings.TrimSuffix(file, path.Ext(file))) {
			if words[word] {
				paths[word] = append(paths[word], file)
			}
		}
	}
	scores := map[string]float64{}
	for _, having := range paths {
		for _, file := range having {
			scores[file] = max(scores[file], 1/float64(len(having)))
		}
	}
	return scores
}

func foldersOf(files []string, scores map[string]float64) (folders []*folder) {
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	byPath := map[string]*folder{}
	for _, file := range files {
		dir := path.Dir(file)
		if byPath[dir] == nil {
			byPath[dir] = &folder{path: dir, relevance: scores[file]}
			folders = append(folders, byPath[dir])
		}
		byPath[dir].names = append(byPath[dir].names, path.Base(file))
	}
	slices.SortStableFunc(folders, func(a, b *folder) int {
		return cmp.Or(cmp.Compare(b.relevance, a.relevance), cmp.Compare(strings.Count(a.path, "/"), strings.Count(b.path, "/")))
	})
	return folders
}
