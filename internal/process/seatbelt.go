package process

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// seatbelt is the sandbox of macOS. It is built everywhere, so that its profile is tested everywhere.
//
// As Codex does, it starts sandbox-exec by its full path, and passes each path as a parameter, which needs
// no escapes. As in Claude Code's sandbox runtime, the last rule that matches wins, the details
// of a hidden file stay readable for realpath, and no folder around a guarded path can be moved.
func seatbelt() confiner {
	return confiner{
		name:     "Seatbelt",
		launcher: seatbeltLauncher,
		optIn:    `Seatbelt is experimental, and only agent.sandbox = "on" uses it`,
		remedy:   "Start Pear outside any other sandbox",
	}
}

// seatbeltRules has the rules for each access, with PATH for the path's parameter. Each names
// the same operations, as a rule for file-read-data would outrank a later one for file-read*.
var seatbeltRules = map[access][]string{
	writable: {
		`(allow file-read-data (subpath PATH))`,
		`(allow file-write* (subpath PATH))`,
		`(allow network-outbound (remote unix-socket (subpath PATH)))`,
	},
	readOnly: {
		`(allow file-read-data (subpath PATH))`,
		`(deny file-write* (subpath PATH))`,
		`(allow network-outbound (remote unix-socket (subpath PATH)))`,
	},
	hidden: {
		`(deny file-read-data (subpath PATH))`,
		`(deny file-write* (subpath PATH))`,
		`(deny network-outbound (remote unix-socket (subpath PATH)))`,
	},
}

func seatbeltLauncher(mounts []mount) []string {
	p := profile{rules: []string{"(version 1)", "(allow default)"}}
	for _, m := range mounts {
		for _, rule := range seatbeltRules[m.access] {
			p.add(rule, m.path)
		}
	}
	var listable, pinned []string
	for _, m := range mounts {
		if m.access != hidden {
			listable = append(listable, foldersAround(m.path)...)
		}
		if m.access != writable {
			pinned = append(pinned, foldersAround(m.path)...)
		}
	}
	// Tools list the folders above their own, in search of settings.
	p.addEach(`(allow file-read-data (literal PATH))`, listable)
	// Rules go by path, so a file would escape them with its folder.
	p.addEach(`(deny file-write-unlink (literal PATH))`, pinned)
	return p.launcher()
}

// profile is a list of Seatbelt's rules, with the paths that are their parameters.
type profile struct {
	rules []string
	paths []string
}

func (p *profile) add(rule, path string) {
	if !slices.Contains(p.paths, path) {
		p.paths = append(p.paths, path)
	}
	parameter := fmt.Sprintf(`(param "P%d")`, slices.Index(p.paths, path))
	p.rules = append(p.rules, strings.Replace(rule, "PATH", parameter, 1))
}

func (p *profile) addEach(rule string, paths []string) {
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		p.add(rule, path)
	}
}

func (p *profile) launcher() []string {
	words := []string{"/usr/bin/sandbox-exec", "-p", strings.Join(p.rules, "\n")}
	for i, path := range p.paths {
		words = append(words, fmt.Sprintf("-DP%d=%s", i, path))
	}
	return words
}

// foldersAround lists the folders that lead to an absolute path, but for the root.
func foldersAround(path string) (dirs []string) {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}
