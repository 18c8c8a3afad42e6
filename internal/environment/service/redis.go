package service

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"strings"
	"time"

	"pear/internal/process"
	"pear/internal/text"
)

// privateServer is a Redis server of one checkout's. It keeps nothing on disk.
type privateServer struct {
	*background
	port string
}

func (p *provision) placeServer(ctx context.Context, u *use, k *kind) {
	program, ok := k.privateProgram(u)
	if !ok {
		return
	}
	if p.surveying {
		u.fate = replaced
		return
	}
	place := placeOf(u.Address)
	if p.servers[place] == nil {
		server, err := p.startServer(ctx, program, u)
		if err != nil {
			u.withhold(fmt.Sprintf("%s does not start: %v", k.programs[0], err), "")
			return
		}
		p.servers[place] = server
	}
	u.fate = replaced
	u.UseServer(p.servers[place].port)
}

// privateProgram returns the program for a server in place of the one at an address, or else withholds that.
func (k *kind) privateProgram(u *use) (program string, ok bool) {
	if !u.HasPort() {
		u.withhold("no variable names its port, so Pear cannot put another server in its place", "Have the code take the port from a variable.")
		return "", false
	}
	for _, name := range k.programs {
		if program, err := exec.LookPath(name); err == nil {
			return program, true
		}
	}
	u.withhold(k.programs[0]+" is not installed, so Pear cannot start one for each checkout", "Install "+k.programs[0]+".")
	return "", false
}

// startServer starts a server that takes the login of an address.
func (p *provision) startServer(ctx context.Context, program string, u *use) (_ *privateServer, err error) {
	for range 3 { // Another program may take the port first.
		server := &privateServer{}
		if server.port, err = freePort(); err != nil {
			return nil, err
		}
		// The settings come on standard input, where no other user sees the password.
		command := process.Command{Args: []string{program, "-"}, Dir: p.Slot, Stdin: strings.NewReader(redisSettings(server.port, u))}
		if server.background, err = startInBackground(ctx, command, "ready to accept connections", time.Minute); err == nil {
			return server, nil
		}
		lines := strings.Split(strings.TrimSpace(server.said()), "\n")
		err = fmt.Errorf("%w: %s", err, text.Line(lines[len(lines)-1], 200))
	}
	return nil, err
}

func redisSettings(port string, u *use) string {
	settings := "bind 127.0.0.1\nport " + port + "\nsave \"\"\nappendonly no\n"
	switch {
	case u.Password == "":
		return settings
	case u.User == "", u.User == "default":
		return settings + "requirepass " + redisString(u.Password) + "\n"
	}
	return settings + "user " + redisString(u.User) + " on " + redisString(">"+u.Password) + " ~* &* +@all\n"
}

func redisString(value string) string {
	var escaped strings.Builder
	for _, b := range []byte(value) {
		fmt.Fprintf(&escaped, `\x%02x`, b)
	}
	return `"` + escaped.String() + `"`
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, err
}

func (s *Set) stopServers() {
	for _, server := range s.servers {
		server.stop()
	}
	clear(s.servers)
}
