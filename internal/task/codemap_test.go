package task

import (
	"fmt"
	"strings"
	"testing"

	"pear/internal/workspace"
)

func TestTheMapOpensWithWhatTheTaskNames(t *testing.T) {
	var files []workspace.File
	for i := range 900 {
		files = append(files, workspace.File{Path: fmt.Sprintf("p%d/shape%d.go", i/30, i)})
	}
	files = append(files, workspace.File{Path: "z/deep/a.go"}, workspace.File{Path: "z/deep/shapeindex.go"})
	task := Task{Title: "Encode a ShapeIndex"}
	got, _, _ := strings.Cut(shortMap(files, nil, task.words(Brief{})), "\n")
	if want := "- z/deep/: shapeindex.go a.go"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
