package service

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pear/internal/config"
	"pear/internal/process"
	"pear/internal/workspace"
)

func TestAddressesInTheProjectsOwnCommand(t *testing.T) {
	for name, want := range map[string]string{
		"package.json": `{"scripts": {"dev": "U=postgres://localhost/shop next", "pretest": "U=postgres://localhost/own",
			"test": "cross-env U=\"postgres://localhost/own?a=b\" jest"}}`,
		"Makefile":    "U ?= postgres://localhost/own\nrun:\n\tV=postgres://localhost/shop ./a\ntest:\n\t@V='postgres://localhost/own' go test\n",
		"run-test.sh": `export U="postgres://localhost/own"`,
	} {
		root := t.TempDir()
		if err := os.WriteFile(filepath.Join(root, name), []byte(strings.ReplaceAll(want, "/own", "/shop")), 0o600); err != nil {
			t.Fatal(err)
		}
		file := workspace.File{Path: name}
		file.Mode = "100644"
		f := readLayers(Request{Site: process.Command{Dir: root}, Suite: config.Suite{Dir: ".", Through: "npm test"}}, []workspace.File{file})
		f.findAddresses(func(string) bool { return false }, nil)
		for _, u := range f.with(undecided) {
			u.UseDatabase("own")
		}
		if got := f.files[0].rewritten(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
