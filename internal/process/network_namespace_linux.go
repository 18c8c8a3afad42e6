package process

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"runtime"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

const (
	deviceName = "pear0"
	// The device's addresses are from ranges in which no server is looked for.
	deviceIPv4 = "192.0.0.6"
	deviceIPv6 = "fd70:6561:7200::6"
	// largestPacket is as large as can be, so that packets are few and none is split.
	largestPacket = 65535
)

// namespace is a network of its own. It has all of the host's addresses, so that
// none of them leads to a hidden port. Packets for any other go to its device.
type namespace struct {
	addresses []netip.Addr
	device    *os.File
	work      chan func()
}

func newNamespace() (*namespace, error) {
	addresses, err := hostAddresses()
	if err != nil {
		return nil, err
	}
	n := &namespace{addresses: addresses, work: make(chan func())}
	go func() {
		runtime.LockOSThread() // for good, as the thread cannot come back
		for task := range n.work {
			task()
		}
	}()
	return n, n.do(n.enter)
}

// do runs a function on the one thread that is in the namespace. The sockets and processes that it makes stay there.
func (n *namespace) do(task func() error) error {
	done := make(chan error)
	n.work <- func() { done <- task() }
	return <-done
}

func (n *namespace) listenTCP(address netip.AddrPort) (listener *net.TCPListener, err error) {
	err = n.do(func() (err error) {
		listener, err = net.ListenTCP("tcp"+family(address), net.TCPAddrFromAddrPort(address))
		return err
	})
	return listener, err
}

func (n *namespace) listenUDP(address netip.AddrPort) (socket *net.UDPConn, err error) {
	err = n.do(func() (err error) {
		socket, err = net.ListenUDP("udp"+family(address), net.UDPAddrFromAddrPort(address))
		return err
	})
	return socket, err
}

func family(address netip.AddrPort) string {
	if address.Addr().Is4() {
		return "4"
	}
	return "6"
}

func hostAddresses() (addresses []netip.Addr, err error) {
	all, err := net.InterfaceAddrs()
	for _, one := range all {
		prefix, _ := netip.ParsePrefix(one.String())
		if address := prefix.Addr(); address.IsLoopback() || address.IsGlobalUnicast() {
			addresses = append(addresses, address)
		}
	}
	return addresses, err
}

// enter moves the thread into a new network, and sets that up.
func (n *namespace) enter() error {
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		return fmt.Errorf("no network namespace is allowed: %w", err)
	}
	loopback, err := bringUp("lo")
	if err != nil {
		return err
	}
	hasIPv6 := false
	for _, address := range n.addresses {
		if address.IsLoopback() {
			continue
		}
		if err := netlink.AddrReplace(loopback, only(address)); err != nil {
			return fmt.Errorf("adding the address %s: %w", address, err)
		}
		hasIPv6 = hasIPv6 || address.Is6()
	}
	if n.device, err = openDevice(); err != nil {
		return fmt.Errorf("/dev/net/tun: %w", err)
	}
	device, err := bringUp(deviceName)
	if err != nil {
		return err
	}
	if err := routeAll(device, netip.MustParseAddr(deviceIPv4)); err != nil {
		return err
	}
	if !hasIPv6 {
		return nil
	}
	return routeAll(device, netip.MustParseAddr(deviceIPv6))
}

func openDevice() (*os.File, error) {
	request, err := unix.NewIfreq(deviceName)
	if err != nil {
		return nil, err
	}
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.IoctlIfreq(fd, unix.TUNSETIFF, request); err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), deviceName), nil
}

func bringUp(name string) (netlink.Link, error) {
	link, err := netlink.LinkByName(name)
	if err == nil {
		err = netlink.LinkSetMTU(link, largestPacket)
	}
	if err == nil {
		err = netlink.LinkSetUp(link)
	}
	if err != nil {
		return nil, fmt.Errorf("bringing up %s: %w", name, err)
	}
	return link, nil
}

// routeAll gives a device an address, and makes it the way to all others of that family.
func routeAll(device netlink.Link, address netip.Addr) error {
	if err := netlink.AddrAdd(device, only(address)); err != nil {
		return fmt.Errorf("adding the address %s: %w", address, err)
	}
	everywhere := &net.IPNet{IP: make(net.IP, address.BitLen()/8), Mask: net.CIDRMask(0, address.BitLen())}
	if err := netlink.RouteAdd(&netlink.Route{LinkIndex: device.Attrs().Index, Dst: everywhere}); err != nil {
		return fmt.Errorf("adding a route from %s: %w", address, err)
	}
	return nil
}

// only returns an address that has no neighbours, and can be used at once.
func only(address netip.Addr) *netlink.Addr {
	return &netlink.Addr{IPNet: netlink.NewIPNet(address.AsSlice()), Flags: unix.IFA_F_NODAD}
}
