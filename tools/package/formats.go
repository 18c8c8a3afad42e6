package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
)

// In each package the command is the binary itself. With no script in between,
// signals, exit codes and standard input need no passing on, and no Python or Node has to start.

const (
	// project is not "pear", which is somebody else's name on both PyPI and npm.
	project = "pear-referee"
	summary = "Runs coding agents test-first, and checks their work itself"
)

// bundle is one package, before it is packed.
type bundle struct {
	name  string
	files []file
	pack  func(io.Writer, []file) error
}

type file struct {
	name     string
	contents []byte
	mode     fs.FileMode
}

func under(dir string, files ...file) (moved []file) {
	for _, f := range files {
		f.name = path.Join(dir, f.name)
		moved = append(moved, f)
	}
	return moved
}

func (r release) archive(p parts) bundle {
	files := append([]file{{"pear", p.binary, 0o755}, {"LICENSE", p.licence, 0o644}}, p.manual...)
	return bundle{r.stem() + ".tar.gz", under(r.stem(), files...), packTar}
}

// npm's package has no dependency and no install script, so it asks no registry for anything.
// Its name holds its system, so that one project can list several as optional dependencies.
func (r release) npm(p parts) bundle {
	name := fmt.Sprintf("%s-%s-%s", project, r.os, r.names().npm)
	manifest := fmt.Appendf(nil, `{
  "name": %q,
  "version": %q,
  "description": %q,
  "license": "MIT",
  "private": true,
  "os": [%q],
  "cpu": [%q],
  "bin": { "pear": "bin/pear" },
  "preferUnplugged": true
}
`, name, r.version, summary, r.os, r.names().npm)
	files := under("package", file{"package.json", manifest, 0o644}, file{"LICENSE", p.licence, 0o644}, file{"bin/pear", p.binary, 0o755})
	return bundle{name + "-" + r.version + ".tgz", files, packTar}
}

// wheel follows https://packaging.python.org/specifications/binary-distribution-format/.
func (r release) wheel(p parts) bundle {
	version := strings.NewReplacer("-alpha.", "a", "-beta.", "b", "-rc.", "rc").Replace(r.version)
	stem := strings.ReplaceAll(project, "-", "_") + "-" + version
	metadata := fmt.Appendf(nil, "Metadata-Version: 2.1\nName: %s\nVersion: %s\nSummary: %s\nLicense: MIT\n", project, version, summary)
	about := []byte("Wheel-Version: 1.0\nGenerator: pear\nRoot-Is-Purelib: false\n")
	for _, platform := range r.names().wheel {
		about = fmt.Appendf(about, "Tag: py3-none-%s\n", platform)
	}
	info := stem + ".dist-info/"
	files := []file{
		{stem + ".data/scripts/pear", p.binary, 0o755},
		{info + "LICENSE", p.licence, 0o644},
		{info + "METADATA", metadata, 0o644},
		{info + "WHEEL", about, 0o644},
	}
	files = append(files, record(info+"RECORD", files))
	return bundle{stem + "-py3-none-" + strings.Join(r.names().wheel, ".") + ".whl", files, packZip}
}

// record lists a wheel's files with their hashes, and itself without one.
func record(name string, files []file) file {
	var rows []byte
	for _, f := range files {
		sum := sha256.Sum256(f.contents)
		rows = fmt.Appendf(rows, "%s,sha256=%s,%d\n", f.name, base64.RawURLEncoding.EncodeToString(sum[:]), len(f.contents))
	}
	return file{name, fmt.Appendf(rows, "%s,,\n", name), 0o644}
}
