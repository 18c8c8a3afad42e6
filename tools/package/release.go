package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// release is one version of Pear for one system.
type release struct {
	root     string // of the source
	os, arch string
	version  string // in a form that both npm and pip accept
}

// names is what each tool calls a system.
type names struct {
	wheel []string // a static binary serves both of Linux's C libraries
	npm   string
	zig   string
}

// oldestMacOS is the oldest that Go runs on.
const oldestMacOS = "12.0"

var systems = map[string]names{
	"linux/amd64":  {[]string{"manylinux_2_17_x86_64", "musllinux_1_1_x86_64"}, "x64", "x86_64-linux-musl"},
	"linux/arm64":  {[]string{"manylinux_2_17_aarch64", "musllinux_1_1_aarch64"}, "arm64", "aarch64-linux-musl"},
	"darwin/amd64": {[]string{"macosx_12_0_x86_64"}, "x64", ""},
	"darwin/arm64": {[]string{"macosx_12_0_arm64"}, "arm64", ""},
}

var versionForm = regexp.MustCompile(`^\d+\.\d+\.\d+(-(alpha|beta|rc)\.\d+)?(\+[a-z0-9]+)?$`)

func newRelease(goos, arch, version string) (release, error) {
	r := release{os: goos, arch: arch}
	if _, known := systems[goos+"/"+arch]; !known {
		return r, fmt.Errorf("there are no packages for %s/%s; Pear runs on Linux and macOS, with -arch amd64 or arm64", goos, arch)
	}
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return r, fmt.Errorf("cannot find the source: %w", err)
	}
	r.root = filepath.Dir(strings.TrimSpace(string(module)))
	if version == "" {
		version = r.versionInGit()
	}
	r.version = strings.TrimPrefix(version, "v")
	if !versionForm.MatchString(r.version) {
		return r, fmt.Errorf("the version %q does not suit both npm and pip; give -version one such as 1.2.3 or 1.2.3-rc.1", version)
	}
	return r, nil
}

// versionInGit returns the commit's tag, or else a version that names the commit, so that pip sees two builds differ.
func (r release) versionInGit() string {
	if tag := r.git("describe", "--tags", "--exact-match", "--match", "v[0-9]*"); tag != "" {
		return tag
	}
	if commit := r.git("rev-parse", "--short", "HEAD"); commit != "" {
		return "0.0.0+g" + commit
	}
	return "0.0.0"
}

// git returns nothing if git fails, as it does outside a clone.
func (r release) git(args ...string) string {
	output, err := exec.Command("git", append([]string{"-C", r.root}, args...)...).Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(output))
}

func (r release) names() names { return systems[r.os+"/"+r.arch] }

func (r release) stem() string { return fmt.Sprintf("pear_%s_%s_%s", r.version, r.os, r.arch) }
