package process

import (
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// gateway makes other machines reachable from a namespace, and leaves TCP itself to the kernel.
// For each flow that comes out of the device, it opens a socket in the namespace and one on the host.
// It then turns the flow's packets around, so that the first socket gets them as if from afar:
//
//	program:p → far:f    becomes    far:p → program:socket
//	program:socket → far:p    becomes    far:f → program:p
type gateway struct {
	space       *namespace
	connections *connections

	mu      sync.Mutex
	turns   map[flow]*turn
	dialing map[flow]bool
}

// turn holds the ports that a flow's packets have once they are turned around.
type turn struct{ from, to uint16 }

// lastPackets is how long a flow's packets may still come after its sockets are closed.
const lastPackets = time.Minute

func newGateway(space *namespace, c *connections) *gateway {
	return &gateway{space: space, connections: c, turns: map[flow]*turn{}, dialing: map[flow]bool{}}
}

func (g *gateway) serve() {
	buffer := make([]byte, largestPacket)
	for {
		size, err := g.space.device.Read(buffer)
		if err != nil {
			return
		}
		p, ok := parsePacket(buffer[:size])
		switch {
		case !ok:
		case p.opensConnection():
			p.data = slices.Clone(p.data)
			go g.connect(p)
		case g.turnAround(p):
		case p.udp:
			g.exchange(p)
		}
	}
}

// turnAround sends a packet back into the namespace, if its flow is known.
func (g *gateway) turnAround(p packet) bool {
	g.mu.Lock()
	t := g.turns[p.flow]
	g.mu.Unlock()
	if t == nil {
		return false
	}
	p.reverse(t.from, t.to)
	_, _ = g.space.device.Write(p.data) // A packet may be lost.
	return true
}

// lead sends a flow to a port in the namespace, until end is called.
func (g *gateway) lead(out flow, port int) (end func()) {
	back := flow{
		udp:  out.udp,
		from: netip.AddrPortFrom(out.from.Addr(), uint16(port)),
		to:   netip.AddrPortFrom(out.to.Addr(), out.from.Port()),
	}
	turns := map[flow]*turn{
		out:  {from: out.from.Port(), to: uint16(port)},
		back: {from: out.to.Port(), to: out.from.Port()},
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for f, t := range turns {
		g.turns[f] = t
	}
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		for f, t := range turns {
			if g.turns[f] == t { // A later flow may have the same ports.
				delete(g.turns, f)
			}
		}
	}
}

// setDialing reports whether that is news.
func (g *gateway) setDialing(f flow, dialing bool) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	was := g.dialing[f]
	delete(g.dialing, f)
	if dialing {
		g.dialing[f] = true
	}
	return was != dialing
}

// connect carries one TCP connection. The program hears nothing until the far end has accepted or refused it.
func (g *gateway) connect(first packet) {
	if !g.setDialing(first.flow, true) {
		return // The program has asked again.
	}
	outer, refused := net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(first.to))
	g.setDialing(first.flow, false)
	if refused == nil {
		defer outer.Close()
	}
	listener, err := g.space.listenTCP(netip.AddrPortFrom(first.from.Addr(), 0))
	if err != nil {
		return
	}
	end := g.lead(first.flow, listener.Addr().(*net.TCPAddr).Port)
	defer time.AfterFunc(lastPackets, end)
	if refused != nil {
		_ = listener.Close() // So the kernel refuses it too.
		g.turnAround(first)
		return
	}
	g.turnAround(first)
	_ = listener.SetDeadline(time.Now().Add(lastPackets))
	inner, err := listener.AcceptTCP()
	_ = listener.Close()
	if err == nil {
		g.connections.join(inner, outer)
	}
}

// exchange carries one flow of datagrams, such as a question to a name server.
func (g *gateway) exchange(first packet) {
	inner, err := g.space.listenUDP(netip.AddrPortFrom(first.from.Addr(), 0))
	if err != nil {
		return
	}
	end := g.lead(first.flow, inner.LocalAddr().(*net.UDPAddr).Port)
	g.turnAround(first)
	go func() {
		defer end()
		passDatagrams(inner, first.to, quietUDP)
	}()
}
