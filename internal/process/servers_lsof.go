package process

import (
	"context"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// serversByLsof finds servers on a system without /proc. It is built everywhere, so that it is tested everywhere.
func serversByLsof(ctx context.Context, wanted func(Server) bool) (found []Server) {
	sockets := lsof(ctx, "-u", strconv.Itoa(os.Getuid()), "-iTCP", "-sTCP:LISTEN")
	if len(sockets) == 0 {
		return nil
	}
	pids := slices.Sorted(maps.Keys(sockets))
	var list []string
	for _, pid := range pids {
		list = append(list, strconv.Itoa(pid))
	}
	dirs := lsof(ctx, "-p", strings.Join(list, ","), "-d", "cwd")
	for _, pid := range pids {
		started, _ := startOf(pid)
		if len(started.Args) == 0 || len(dirs[pid]) == 0 {
			continue // It has ended.
		}
		server := Server{PID: pid, Program: started.Args[0], Args: started.Args, Dir: dirs[pid][0]}
		if !wanted(server) {
			continue
		}
		for _, address := range sockets[pid] {
			if port, err := strconv.Atoi(address[strings.LastIndexByte(address, ':')+1:]); err == nil {
				server.Ports = append(server.Ports, port)
			}
		}
		found = append(found, server)
	}
	return found
}

// lsof returns, by process, the names of the open files that meet all of some conditions.
func lsof(ctx context.Context, conditions ...string) map[int][]string {
	var output strings.Builder
	args := append([]string{"lsof", "-nPw", "-Fpn", "-a"}, conditions...)
	_, _ = Run(ctx, Command{Args: args, Stdout: &output, Timeout: 10 * time.Second}) // It also fails when it finds nothing.
	names := map[int][]string{}
	pid := 0
	for line := range strings.Lines(output.String()) {
		value := strings.TrimSuffix(line[1:], "\n")
		switch line[0] {
		case 'p':
			pid, _ = strconv.Atoi(value)
		case 'n':
			names[pid] = append(names[pid], value)
		}
	}
	return names
}
