package process

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync"
)

func servers(_ context.Context, wanted func(Server) bool) (found []Server) {
	listening := sync.OnceValue(func() map[string]netip.AddrPort { return boundSockets("tcp") })
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		server, ok := describe(entry.Name())
		if !ok || !wanted(server) {
			continue
		}
		for _, inode := range socketsOf(entry.Name()) {
			if address, ok := listening()[inode]; ok {
				server.Ports = append(server.Ports, int(address.Port()))
			}
		}
		if len(server.Ports) > 0 {
			found = append(found, server)
		}
	}
	return found
}

// describe reads an entry of /proc. It fails for all but the processes that this user may look into.
func describe(entry string) (server Server, ok bool) {
	pid, err := strconv.Atoi(entry)
	if err != nil {
		return server, false
	}
	program, err := os.Readlink("/proc/" + entry + "/exe")
	if err != nil {
		return server, false
	}
	dir, _ := os.Readlink("/proc/" + entry + "/cwd")
	args, _ := os.ReadFile("/proc/" + entry + "/cmdline")
	return Server{PID: pid, Program: strings.TrimSuffix(program, " (deleted)"), Args: nulSeparated(args), Dir: dir}, true
}

// socketsOf lists the inodes of a process's sockets.
func socketsOf(pid string) (inodes []string) {
	dir := "/proc/" + pid + "/fd/"
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		target, _ := os.Readlink(dir + entry.Name())
		if inode, ok := strings.CutPrefix(target, "socket:["); ok {
			inodes = append(inodes, strings.TrimSuffix(inode, "]"))
		}
	}
	return inodes
}

// boundSockets returns, by inode, the addresses at which this network's "tcp" or "udp" sockets wait for anybody.
func boundSockets(protocol string) map[string]netip.AddrPort {
	const local, state, inode = 1, 3, 9                              // columns
	waiting := map[string]string{"tcp": "0A", "udp": "07"}[protocol] // the kernel's LISTEN and CLOSE
	sockets := map[string]netip.AddrPort{}
	for _, table := range []string{protocol, protocol + "6"} {
		rows, _ := os.ReadFile("/proc/net/" + table) // IPv6 may be off.
		for row := range strings.Lines(string(rows)) {
			fields := strings.Fields(row)
			if len(fields) <= inode || fields[state] != waiting {
				continue
			}
			if address := kernelAddress(fields[local]); address.IsValid() {
				sockets[fields[inode]] = address
			}
		}
	}
	return sockets
}

// kernelAddress reads an address such as 0100007F:1F90, whose words are in the processor's byte order.
func kernelAddress(field string) netip.AddrPort {
	host, number, _ := strings.Cut(field, ":")
	words, _ := hex.DecodeString(host)
	for i := 0; i+4 <= len(words); i += 4 {
		binary.NativeEndian.PutUint32(words[i:], binary.BigEndian.Uint32(words[i:]))
	}
	address, _ := netip.AddrFromSlice(words)
	port, _ := strconv.ParseUint(number, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(port))
}
