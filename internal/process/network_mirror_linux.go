package process

import (
	"io"
	"net"
	"net/netip"
	"slices"
	"time"
)

// mirror makes the host's own servers reachable in a namespace. For each socket that
// listens on the host, unless its port is hidden, it listens at the same address there.
type mirror struct {
	space       *namespace
	hidden      []int
	connections *connections
	open        map[endpoint]io.Closer
}

type endpoint struct {
	udp     bool
	address netip.AddrPort
}

func newMirror(space *namespace, hidden []int, c *connections) *mirror {
	return &mirror{space: space, hidden: hidden, connections: c, open: map[endpoint]io.Closer{}}
}

// start mirrors what listens now, and goes on looking: a test may start a container.
func (m *mirror) start() {
	m.update()
	go func() {
		for {
			began := time.Now()
			m.update()
			// Looking takes longer on a machine with many sockets, and may take only a small share of its time.
			time.Sleep(min(max(20*time.Since(began), 50*time.Millisecond), time.Second/2))
		}
	}()
}

func (m *mirror) update() {
	wanted := m.onHost()
	for e, socket := range m.open {
		if !slices.Contains(wanted, e) {
			_ = socket.Close()
			delete(m.open, e)
		}
	}
	for _, e := range wanted {
		if m.open[e] != nil {
			continue
		}
		// Where the program has taken the address first, it keeps it.
		if socket, err := m.listen(e); err == nil {
			m.open[e] = socket
		}
	}
}

func (m *mirror) onHost() (endpoints []endpoint) {
	for _, address := range boundSockets("tcp") {
		endpoints = append(endpoints, endpoint{address: address})
		if address.Addr() == netip.IPv6Unspecified() { // It usually takes IPv4 too.
			endpoints = append(endpoints, endpoint{address: netip.AddrPortFrom(netip.IPv4Unspecified(), address.Port())})
		}
	}
	for _, address := range boundSockets("udp") {
		hosts := []netip.Addr{address.Addr()}
		if address.Addr().IsUnspecified() { // An answer must come from the very address that was asked.
			hosts = m.space.addresses
		}
		for _, host := range hosts {
			endpoints = append(endpoints, endpoint{udp: true, address: netip.AddrPortFrom(host, address.Port())})
		}
	}
	return slices.DeleteFunc(endpoints, func(e endpoint) bool { return slices.Contains(m.hidden, int(e.address.Port())) })
}

func (m *mirror) listen(e endpoint) (io.Closer, error) {
	if e.udp {
		socket, err := m.space.listenUDP(e.address)
		if err == nil {
			go passDatagrams(socket, e.address, 0)
		}
		return socket, err
	}
	listener, err := m.space.listenTCP(e.address)
	if err == nil {
		go m.accept(listener)
	}
	return listener, err
}

func (m *mirror) accept(listener *net.TCPListener) {
	for {
		inner, err := listener.AcceptTCP()
		if err != nil {
			return
		}
		go func() {
			outer, err := net.DialTCP("tcp", nil, inner.LocalAddr().(*net.TCPAddr))
			if err != nil {
				reset(inner)
				return
			}
			m.connections.join(inner, outer)
		}()
	}
}
