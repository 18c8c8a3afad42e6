package process

import (
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"
)

// flow is one direction of a TCP connection, or of an exchange of datagrams.
type flow struct {
	udp      bool
	from, to netip.AddrPort
}

// packet is an IP packet that holds TCP or UDP.
type packet struct {
	flow
	data      []byte
	addresses int // the offset of the source address, which the destination follows
	ports     int // the same for the ports, with which the TCP or UDP header starts
}

func parsePacket(data []byte) (p packet, ok bool) {
	const shortest = 28 // an empty datagram over IPv4
	if len(data) < shortest {
		return p, false
	}
	p.data = data
	var protocol byte
	var width int
	switch data[0] >> 4 {
	case 4:
		protocol, width = data[9], 4
		p.addresses, p.ports = 12, int(data[0]&0xf)*4
	case 6:
		protocol, width = data[6], 16
		p.addresses, p.ports = 8, 40
	}
	if protocol != unix.IPPROTO_TCP && protocol != unix.IPPROTO_UDP {
		return p, false
	}
	p.udp = protocol == unix.IPPROTO_UDP
	if p.ports < p.addresses+2*width || len(data) < p.checksum()+2 {
		return p, false
	}
	from, _ := netip.AddrFromSlice(data[p.addresses:][:width])
	to, _ := netip.AddrFromSlice(data[p.addresses+width:][:width])
	p.from = netip.AddrPortFrom(from, binary.BigEndian.Uint16(data[p.ports:]))
	p.to = netip.AddrPortFrom(to, binary.BigEndian.Uint16(data[p.ports+2:]))
	return p, !to.IsMulticast()
}

// checksum returns the offset of the TCP or UDP checksum.
func (p packet) checksum() int {
	if p.udp {
		return p.ports + 6
	}
	return p.ports + 16
}

func (p packet) opensConnection() bool {
	const flags, syn, ack = 13, 0x02, 0x10
	return !p.udp && p.data[p.ports+flags]&(syn|ack) == syn
}

// reverse swaps the addresses in the packet's data, and gives it new ports.
func (p packet) reverse(fromPort, toPort uint16) {
	width := copy(p.data[p.addresses:], p.to.Addr().AsSlice())
	copy(p.data[p.addresses+width:], p.from.Addr().AsSlice())
	binary.BigEndian.PutUint16(p.data[p.ports:], fromPort)
	binary.BigEndian.PutUint16(p.data[p.ports+2:], toPort)

	// A checksum is a sum, so the swap changes none, and the ports change it by their difference (RFC 1624).
	field := p.data[p.checksum():]
	old := binary.BigEndian.Uint16(field)
	if p.udp && old == 0 {
		return // The datagram has none.
	}
	var sum uint32
	for _, term := range []uint16{^old, ^p.from.Port(), ^p.to.Port(), fromPort, toPort} {
		sum += uint32(term)
		sum = sum&0xffff + sum>>16
	}
	updated := ^uint16(sum)
	if p.udp && updated == 0 {
		updated = 0xffff
	}
	binary.BigEndian.PutUint16(field, updated)
}
