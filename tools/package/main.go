// Package builds Pear, and writes an archive, a wheel and an npm package that each hold the binary.
//
//	go run ./tools/package [-arch amd64|arm64] [-version 1.2.3] DIR
//
// It needs only Go and a C compiler; for Linux on the other processor, that compiler is zig.
// Goreleaser would write only the archive, as its free edition makes no npm package,
// and go-to-wheel builds without cgo, which tree-sitter needs.
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

func main() {
	arch := flag.String("arch", runtime.GOARCH, "the `processor`: amd64 or arm64")
	version := flag.String("version", "", "the `version`, such as 1.2.3 or 1.2.3-rc.1 (default from git)")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: go run ./tools/package [flags] DIR")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(flag.Arg(0), *arch, *version); err != nil {
		fmt.Fprintln(os.Stderr, "package:", err)
		os.Exit(1)
	}
}

func run(dir, arch, version string) error {
	r, err := newRelease(runtime.GOOS, arch, version)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Building Pear %s for %s/%s. The first build takes several minutes.\n", r.version, r.os, r.arch)
	parts, err := r.build()
	if err != nil {
		return err
	}
	return r.write(dir, parts)
}

// write makes the packages in dir, with a file of their checksums, and prints their paths.
func (r release) write(dir string, p parts) error {
	var sums bytes.Buffer
	for _, format := range []func(parts) bundle{r.archive, r.wheel, r.npm} {
		b := format(p)
		var packed bytes.Buffer
		if err := b.pack(&packed, b.files); err != nil {
			return fmt.Errorf("cannot pack %s: %w", b.name, err)
		}
		if err := save(dir, b.name, packed.Bytes()); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(packed.Bytes()), b.name)
	}
	return save(dir, r.stem()+".sha256", sums.Bytes())
}

func save(dir, name string, contents []byte) error {
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, contents, 0o644); err != nil {
		return err
	}
	fmt.Println(path)
	return nil
}
