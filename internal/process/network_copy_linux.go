package process

import (
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
)

// connections are the TCP connections that the relay carries.
type connections struct {
	sending atomic.Int64 // how many have not yet passed on all that the program wrote
}

// join copies both ways between a connection in the namespace and one on the host, until both have ended.
func (c *connections) join(inner, outer *net.TCPConn) {
	c.sending.Add(1)
	var copying sync.WaitGroup
	copying.Go(func() {
		defer c.sending.Add(-1)
		pour(outer, inner)
	})
	pour(inner, outer)
	copying.Wait()
	_ = inner.Close()
	_ = outer.Close()
}

// pour copies one way, and passes on how that ended.
func pour(to, from *net.TCPConn) {
	if _, err := io.Copy(to, from); err != nil {
		reset(to)
		return
	}
	_ = to.CloseWrite()
}

func reset(conn *net.TCPConn) {
	_ = conn.SetLinger(0)
	_ = conn.Close()
}

// drain gives a program's last words a moment to get out.
func (c *connections) drain() {
	for range 50 {
		time.Sleep(5 * time.Millisecond)
		if c.sending.Load() == 0 {
			return
		}
	}
}

// quietUDP is the silence after which an exchange of datagrams counts as over.
const quietUDP = time.Minute

// passDatagrams sends what arrives at a socket in the namespace to an address on the host's network,
// and brings back the answers. It ends when the socket is closed, or has been idle so long, if that is not zero.
func passDatagrams(inner *net.UDPConn, to netip.AddrPort, idle time.Duration) {
	defer inner.Close()
	var outers sync.Map // a socket on the host for each sender
	buffer := make([]byte, largestPacket)
	for {
		if idle > 0 {
			_ = inner.SetReadDeadline(time.Now().Add(idle))
		}
		size, sender, err := inner.ReadFromUDPAddrPort(buffer)
		if err != nil {
			return
		}
		known, _ := outers.Load(sender)
		outer, ok := known.(*net.UDPConn)
		if !ok {
			if outer, err = net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(to)); err != nil {
				continue
			}
			outers.Store(sender, outer)
			go func() {
				defer outer.Close()
				defer outers.Delete(sender)
				passAnswers(inner, sender, outer)
			}()
		}
		_, _ = outer.Write(buffer[:size]) // A datagram may be lost.
	}
}

func passAnswers(inner *net.UDPConn, sender netip.AddrPort, outer *net.UDPConn) {
	buffer := make([]byte, largestPacket)
	for {
		_ = outer.SetReadDeadline(time.Now().Add(quietUDP))
		size, err := outer.Read(buffer)
		if err != nil {
			return
		}
		_, _ = inner.WriteToUDPAddrPort(buffer[:size], sender)
	}
}
