package environment

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/process"
	"pear/internal/workspace"
)

// This file finds the servers that run from the user's tree.

// tools matches programs that people start in a project's folder, and that serve none of its code.
var tools = regexp.MustCompile(`^(` + strings.Join([]string{
	`postgres|postmaster|pgbouncer|mysqld|mariadbd|mongo[ds]|cockroach|clickhouse(-server)?|sqld`,
	`(redis|valkey|keydb)-server|memcached|nats-server|etcd|minio|meilisearch|qdrant|temporal|mailpit|[Mm]ail[Hh]og`,
	`ssh|kubectl|cloud.sql.proxy|fly(ctl)?|session-manager-plugin`,
	`docker(d|-proxy)?|com\.docker\..*|podman|conmon|rootless(port|kit)|slirp4netns|pas(st|ta)(\.avx2)?|gvproxy|limactl`,
	`(chrome|gecko|msedge|safari)driver|ollama|llama-server|pear`,
}, "|") + `)$`)

// usersServers lists, by port, the programs that may serve the code in the user's tree.
func usersServers(ctx context.Context, ws *workspace.Workspace) (servers []Server) {
	trees := workTrees(ws)
	wanted := func(p process.Server) bool {
		return !tools.MatchString(filepath.Base(p.Program)) && runsFrom(p, trees)
	}
	for _, p := range process.Servers(ctx, wanted) {
		for _, port := range p.Ports {
			servers = append(servers, Server{Port: port, Program: filepath.Base(p.Program), PID: p.PID})
		}
	}
	slices.SortFunc(servers, func(a, b Server) int {
		if a.Port != b.Port {
			return a.Port - b.Port
		}
		return a.PID - b.PID
	})
	return slices.CompactFunc(servers, func(a, b Server) bool { return a.Port == b.Port }) // Workers share a socket.
}

// workTrees lists all of the repository's work trees, since none has the checkout's code.
func workTrees(ws *workspace.Workspace) []string {
	trees := []string{ws.Root}
	_, common := ws.GitDirs()
	if filepath.Base(common) == ".git" {
		trees = append(trees, filepath.Dir(common))
	}
	linked, _ := os.ReadDir(filepath.Join(common, "worktrees"))
	for _, entry := range linked {
		notes := filepath.Join(common, "worktrees", entry.Name())
		if gitFile, err := os.ReadFile(filepath.Join(notes, "gitdir")); err == nil {
			trees = append(trees, filepath.Dir(absolute(notes, strings.TrimSpace(string(gitFile)))))
		}
	}
	return trees
}

// runsFrom reports whether a process has its folder, its program or one of its arguments in one of some trees.
func runsFrom(p process.Server, trees []string) bool {
	paths := []string{p.Dir, p.Program}
	for i, arg := range p.Args {
		if i == 0 && !strings.Contains(arg, "/") {
			continue // It was found on PATH.
		}
		// An argument may be --root=DIR, or a class path.
		for part := range strings.FieldsFuncSeq(arg, func(r rune) bool { return r == '=' || r == ':' }) {
			paths = append(paths, absolute(p.Dir, part))
		}
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		return slices.ContainsFunc(trees, func(tree string) bool { return workspace.Within(tree, path) })
	})
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
