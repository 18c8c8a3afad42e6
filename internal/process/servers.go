package process

import (
	"context"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Server is a process that listens on TCP ports.
type Server struct {
	PID     int
	Program string // the path of its executable, or only its name
	Args    []string
	Dir     string
	Ports   []int
}

// Servers lists the wanted servers that the system shows to this user, apart from Pear and what
// it has started. They are offered before their ports are known, as finding those costs more.
func Servers(ctx context.Context, wanted func(Server) bool) []Server {
	found := slices.DeleteFunc(servers(ctx, wanted), func(s Server) bool { return isOurs(s.PID) })
	for i := range found {
		slices.Sort(found[i].Ports)
		found[i].Ports = slices.Compact(found[i].Ports)
	}
	return found
}

func isOurs(pid int) bool {
	if pid == os.Getpid() {
		return true
	}
	started, _ := startOf(pid) // Pear can read every process that it started.
	return slices.ContainsFunc(started.Environ, func(variable string) bool {
		return strings.HasPrefix(variable, Mark())
	})
}

// Answers reports whether anything accepts connections at a port of localhost.
func Answers(ctx context.Context, port int) bool {
	dialer := net.Dialer{Timeout: time.Second}
	for _, host := range []string{"127.0.0.1", "::1"} {
		if conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port))); err == nil {
			_ = conn.Close()
			return true
		}
	}
	return false
}
