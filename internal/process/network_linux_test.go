package process

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"pear/internal/toolchain"
)

// client runs where port 3000 is hidden.
const client = `
import socket, sys, threading, time

def ask(host, port, words=b""):
    try:
        with socket.create_connection((host, port), 60) as s:
            threading.Thread(target=lambda: (s.sendall(words), s.shutdown(socket.SHUT_WR))).start()
            return s.makefile("rb").read()
    except ConnectionRefusedError:
        return None

for host in "127.0.0.1", "::1", "198.51.100.1":
    assert ask(host, 3000) is None, "the hidden port answers at " + host
with socket.create_server(("", 3000)):
    socket.create_connection(("198.51.100.1", 3000)).close()

plenty = bytes(range(256)) * 20000
for host in "127.0.0.1", "::1", "198.51.100.1", "203.0.113.9", "2001:db8:1::9":
    assert ask(host, 5432, plenty) == plenty, host
    assert ask(host, 5999) is None, "a closed port accepts at " + host
assert ask("203.0.113.9", 3000, b"far") == b"far", "the port is hidden on another machine"

for host in "127.0.0.53", "203.0.113.9":
    with socket.socket(type=socket.SOCK_DGRAM) as s:
        s.settimeout(60)
        s.connect((host, 53))
        s.send(b"A"), s.send(b"AAAA")
        assert (s.recv(9), s.recv(9)) == (b"A", b"AAAA"), host

print("start a container", flush=True)
while ask("127.0.0.1", 6379, b"late") != b"late":
    time.sleep(0.02)
sys.exit(7)
`

// The test makes up a host, in namespaces of its own, and so speaks to nothing on the real one.
func TestAHiddenPortLeavesAllElseReachable(t *testing.T) {
	const onMadeUpHost = "ON_MADE_UP_HOST"
	if os.Getenv(onMadeUpHost) != "" {
		runClient(t)
		return
	}
	toolchain.Need(t, "python3")
	if err := ProbeHiddenPorts(t.Context()); err != nil {
		toolchain.Missing(t, "a network namespace ("+err.Error()+")")
	}
	for _, user := range []int{0, 1000} {
		host := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		host.Env = append(toolchain.Environ(t), onMadeUpHost+"=1")
		host.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNET,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: os.Getgid(), Size: 1}},
			AmbientCaps: []uintptr{unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE},
		}
		if output, err := host.CombinedOutput(); err != nil {
			t.Errorf("as user %d: %v\n%s", user, err, output)
		}
	}
}

func runClient(t *testing.T) {
	makeUpHost(t)
	echo(t, ":3000")
	echo(t, ":5432")
	echoDatagrams(t, "127.0.0.53:53")
	echoDatagrams(t, "203.0.113.9:53")
	box := &Sandbox{HiddenPorts: []int{3000}}
	var complaints strings.Builder
	heard, said := io.Pipe()
	go func() {
		if _, err := heard.Read(make([]byte, 1)); err == nil {
			echo(t, "127.0.0.1:6379")
		}
		_, _ = io.Copy(io.Discard, heard)
	}()
	result, err := Run(t.Context(), Command{Args: []string{"python3", "-c", client}, Sandbox: box, Stdout: said, Stderr: &complaints, Timeout: 3 * time.Minute})
	if err != nil || result != (Result{ExitCode: 7}) {
		t.Errorf("got %+v, %v\n%s", result, err, &complaints)
	}
	result, err = Run(t.Context(), Command{Args: Shell("sleep 600"), Sandbox: box, Timeout: 200 * time.Millisecond})
	if err != nil || result != (Result{ExitCode: -1, TimedOut: true}) {
		t.Errorf("out of time, got %+v, %v", result, err)
	}
}

// makeUpHost gives the host addresses of its own. It also answers for two whole networks, which stand for other machines.
func makeUpHost(t *testing.T) {
	loopback, err := bringUp("lo")
	must(t, err)
	for _, own := range []string{"198.51.100.1/32", "2001:db8::1/128"} {
		address, err := netlink.ParseAddr(own)
		must(t, err)
		must(t, netlink.AddrAdd(loopback, address))
	}
	for _, far := range []string{"203.0.113.0/24", "2001:db8:1::/64"} {
		_, network, err := net.ParseCIDR(far)
		must(t, err)
		route := netlink.Route{LinkIndex: loopback.Attrs().Index, Dst: network, Type: unix.RTN_LOCAL, Table: unix.RT_TABLE_LOCAL, Scope: netlink.SCOPE_HOST}
		must(t, netlink.RouteAdd(&route))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func echo(t *testing.T, address string) {
	listener, err := net.Listen("tcp", address)
	must(t, err)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				_, _ = io.Copy(conn, conn)
			}()
		}
	}()
}

func echoDatagrams(t *testing.T, address string) {
	socket, err := net.ListenPacket("udp", address)
	must(t, err)
	go func() {
		buffer := make([]byte, 100)
		for {
			size, sender, err := socket.ReadFrom(buffer)
			if err != nil {
				return
			}
			_, _ = socket.WriteTo(buffer[:size], sender)
		}
	}()
}

func TestBothWaysToFindServersAgree(t *testing.T) {
	toolchain.Need(t, "lsof")
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	defer listener.Close()
	socket, err := listener.File()
	must(t, err)
	defer socket.Close()
	dir := t.TempDir()
	hold := func(environ ...string) int {
		holder := exec.Command("sleep", "600")
		holder.Dir, holder.Env, holder.ExtraFiles = dir, append([]string{"A=1"}, environ...), []*os.File{socket}
		must(t, holder.Start())
		t.Cleanup(func() { _, _ = holder.Process.Kill(), holder.Wait() })
		return holder.Process.Pid
	}
	want := fmt.Sprint(hold(), []int{listener.Addr().(*net.TCPAddr).Port})
	inDir := func(s Server) bool { return s.Dir == dir }
	byLsof := serversByLsof(t.Context(), inDir)
	hold(Mark() + "Pear started this one")
	for _, found := range [][]Server{byLsof, Servers(t.Context(), inDir)} {
		if len(found) != 1 || fmt.Sprint(found[0].PID, found[0].Ports) != want {
			t.Errorf("got %+v, want %s", found, want)
		}
	}
}

func BenchmarkServers(b *testing.B) {
	for b.Loop() {
		Servers(b.Context(), func(Server) bool { return false })
	}
}

func FuzzParsePacket(f *testing.F) {
	f.Add([]byte("\x45\x00\x00\x1c\x00\x00\x00\x00\x40\x11\x00\x00\xc0\x00\x00\x06\xcb\x00\x71\x09\x80\x00\x00\x35\x00\x08\x12\x34"))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, ok := parsePacket(data)
		if !ok {
			return
		}
		p.opensConnection()
		p.reverse(1, 2)
		if turned, _ := parsePacket(data); turned.from.Addr() != p.to.Addr() || turned.to.Port() != 2 {
			t.Errorf("%v became %v", p.flow, turned.flow)
		}
	})
}

func BenchmarkHiddenPorts(b *testing.B) {
	for b.Loop() {
		if err := ProbeHiddenPorts(b.Context()); err != nil {
			b.Skip(err)
		}
	}
}
