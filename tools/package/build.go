package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// parts is what the packages are made of.
type parts struct {
	binary  []byte
	licence []byte
	manual  []file // the README, the docs, man pages and completions
}

func (r release) build() (p parts, err error) {
	work, err := os.MkdirTemp("", "pear-package-")
	if err != nil {
		return p, err
	}
	defer os.RemoveAll(work)
	if p.binary, err = r.compile(filepath.Join(work, "pear")); err != nil {
		return p, err
	}
	if p.licence, err = os.ReadFile(filepath.Join(r.root, "LICENSE")); err != nil {
		return p, err
	}
	if err := r.runGo(nil, "run", "./tools/manual", work); err != nil {
		return p, err
	}
	written, err := readFiles(r.root, "README.md", "CHANGELOG.md", "docs")
	if err != nil {
		return p, err
	}
	generated, err := readFiles(work, "man", "completions")
	p.manual = slices.Concat(written, generated)
	return p, err
}

// compile leaves out the symbols and the debugging data; a panic still names its lines.
// For this machine it sets nothing that would keep Go from its cache of the large dependencies.
func (r release) compile(to string) ([]byte, error) {
	var tags []string
	link := "-s -w -X pear/internal/cli.release=v" + r.version
	env := []string{"CGO_ENABLED=1", "GOOS=" + r.os, "GOARCH=" + r.arch}
	if r.os == "linux" {
		tags = []string{"static", "osusergo"}                  // With these, Go and not glibc looks up hosts and users.
		link += " -linkmode external -extldflags '-static -s'" // Zig strips only if it is told to itself.
	} else {
		env = append(env, "MACOSX_DEPLOYMENT_TARGET="+oldestMacOS)
	}
	compiler, err := r.crossCompiler()
	if err != nil {
		return nil, err
	}
	if compiler != "" {
		env = append(env, "CC="+compiler)
		tags = append(tags, "netgo") // There is no cache to lose, so the C resolver need not be linked at all.
	}
	if err := r.runGo(env, "build", "-o", to, "-tags="+strings.Join(tags, ","), "-ldflags", link, "./cmd/pear"); err != nil {
		return nil, err
	}
	return os.ReadFile(to)
}

// crossCompiler returns nothing where the usual compiler serves, as Apple's does for both processors.
func (r release) crossCompiler() (string, error) {
	if r.arch == runtime.GOARCH || r.os == "darwin" || os.Getenv("CC") != "" {
		return "", nil
	}
	for _, zig := range [][]string{{"zig"}, {"python3", "-m", "ziglang"}} {
		if exec.Command(zig[0], append(zig[1:], "version")...).Run() == nil {
			return strings.Join(zig, " ") + " cc -target " + r.names().zig, nil
		}
	}
	return "", errors.New("a build for another processor needs zig; run `pip install ziglang`, or name a cross compiler in CC")
}

func (r release) runGo(env []string, args ...string) error {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = r.root, append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, output)
	}
	return nil
}

// readFiles reads some files and folders under a root.
func readFiles(root string, names ...string) (files []file, err error) {
	tree := os.DirFS(root)
	collect := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		contents, err := fs.ReadFile(tree, name)
		files = append(files, file{name, contents, 0o644})
		return err
	}
	for _, name := range names {
		if err := fs.WalkDir(tree, name, collect); err != nil {
			return nil, err
		}
	}
	return files, nil
}
