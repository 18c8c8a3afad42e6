package process

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// A program whose sandbox hides ports runs in a network namespace. Between Pear and the program stands a second
// copy of Pear, the relay, which has one thread in that namespace and the rest on the host's network.
// passt and slirp4netns do such work too, but few people have them.

const (
	hasNamespaces = true
	relayName     = "pear-network" // the relay's argv[0]
)

// This is no command of the CLI, so that every binary which can ask for a relay can also be one.
func init() {
	if len(os.Args) > 2 && os.Args[0] == relayName {
		os.Exit(relayMain(os.Args[1], os.Args[2:]))
	}
}

// hidePorts has the relay start a command, if there are ports to hide.
func hidePorts(cmd *exec.Cmd, ports []int) {
	if len(ports) == 0 {
		return
	}
	list, _ := json.Marshal(ports)
	cmd.Args = append([]string{relayName, string(list), cmd.Path}, cmd.Args[1:]...)
	cmd.Path = "/proc/self/exe" // It lasts even if Pear's file is replaced.
	uid, gid := os.Geteuid(), os.Getegid()
	if uid == 0 {
		return
	}
	// Others than root have the powers that the relay needs only in a user namespace.
	attributes := cmd.SysProcAttr
	attributes.Cloneflags = unix.CLONE_NEWUSER
	attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
	attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
	attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE}
}

// relayMain runs a program, and ends as it does.
func relayMain(ports string, args []string) int {
	// The whole process group gets these, and the program needs its network for as long as it takes to end.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	ended, err := relayFor(ports, args)
	if err != nil {
		fmt.Fprintln(os.Stderr, "Pear cannot make a private network:", err)
		return 125
	}
	if !ended.Exited() {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}
	return ended.ExitCode()
}

func relayFor(ports string, args []string) (*os.ProcessState, error) {
	var hidden []int
	if err := json.Unmarshal([]byte(ports), &hidden); err != nil {
		return nil, err
	}
	space, err := newNamespace()
	if err != nil {
		return nil, err
	}
	connections := &connections{}
	defer connections.drain()
	newMirror(space, hidden, connections).start()
	go newGateway(space, connections).serve()

	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	err = space.do(func() error {
		// The program inherits none of the relay's powers.
		if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0); err != nil {
			return err
		}
		return cmd.Start()
	})
	if err != nil {
		return nil, err
	}
	_ = cmd.Wait() // ProcessState tells the same.
	return cmd.ProcessState, nil
}
