package process

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pear/internal/fault"
)

// Sandbox is what bubblewrap keeps from a program. Paths are absolute, and a link
// stands for what it leads to. Those that do not exist are passed over. All else
// stays as the user has it.
type Sandbox struct {
	ReadOnly []string // files or folders
	Hidden   []string // files or folders that appear empty
	Writable []string // folders within those that stay as they are
	// HiddenPorts are free for the program, whatever listens at them on the host. See ProbeHiddenPorts.
	HiddenPorts []int
}

// ProbeSandbox returns the reason that no sandbox works here, or nil.
func ProbeSandbox(ctx context.Context) error {
	output, result, err := Capture(ctx, Command{Args: []string{"true"}, Sandbox: &Sandbox{}, Timeout: 10 * time.Second})
	if err == nil && !result.OK() {
		return fmt.Errorf("bubblewrap does not work here: %s", strings.TrimSpace(output))
	}
	return err
}

// Sandboxed reports whether programs run in a sandbox, given the setting agent.sandbox.
func Sandboxed(ctx context.Context, setting string) (bool, error) {
	if setting == "off" {
		return false, nil
	}
	missing := ProbeSandbox(ctx)
	if missing != nil && setting == "on" {
		return false, fault.New(fault.Environment, `agent.sandbox is "on", but there is no sandbox: %v`, missing).
			Hint(`Install bubblewrap, or set sandbox = "auto".`)
	}
	return missing == nil, nil
}

// rootKeeps are the powers that root keeps in the sandbox, so that tests can still
// read other users' files, or start a server as another user. None can undo a mount.
var rootKeeps = []string{"CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_KILL", "CAP_NET_BIND_SERVICE", "CAP_SETGID", "CAP_SETUID"}

func (s *Sandbox) wrap(args []string) []string {
	if s == nil {
		return args
	}
	wrapped := []string{"bwrap", "--dev-bind", "/", "/", "--die-with-parent", "--cap-drop", "ALL"}
	if os.Geteuid() == 0 {
		for _, power := range rootKeeps {
			wrapped = append(wrapped, "--cap-add", power)
		}
	}
	for _, m := range s.mounts() {
		wrapped = append(wrapped, m.arguments()...)
	}
	return append(append(wrapped, "--"), args...)
}

// access is what a program may do with a path, the least strict first.
type access int

const (
	writable access = iota
	readOnly
	hidden
)

type mount struct {
	path   string
	access access
	folder bool
}

// mounts lists the sandbox's paths. A later mount covers an earlier one, so the
// deeper path and then the stricter access come last.
func (s *Sandbox) mounts() (mounts []mount) {
	for access, paths := range map[access][]string{writable: s.Writable, readOnly: s.ReadOnly, hidden: s.Hidden} {
		for _, path := range paths {
			info, missing := os.Stat(path)
			target, broken := filepath.EvalSymlinks(path)
			if missing == nil && broken == nil {
				mounts = append(mounts, mount{target, access, info.IsDir()})
			}
		}
	}
	slices.SortFunc(mounts, func(a, b mount) int {
		return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.access, b.access))
	})
	return slices.Compact(mounts)
}

func (m mount) arguments() []string {
	switch {
	case m.access == writable:
		return []string{"--bind", m.path, m.path}
	case m.access == readOnly:
		return []string{"--ro-bind", m.path, m.path}
	case m.folder:
		return []string{"--tmpfs", m.path}
	}
	return []string{"--dev-bind", os.DevNull, m.path}
}
