package process

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"pear/internal/fault"
)

// Sandbox is what the system keeps from a program. Paths are absolute, and a link
// stands for what it leads to. Those that do not exist are passed over. All else
// stays as the user has it.
type Sandbox struct {
	ReadOnly []string // files or folders
	Hidden   []string // files or folders that appear empty, or on macOS cannot be read
	Writable []string // folders within those that stay as they are
	// HiddenPorts are free for the program, whatever listens at them on the host. See ProbeHiddenPorts.
	HiddenPorts []int
}

// confiner is the system's way to hold a program in a Sandbox.
type confiner struct {
	name string
	// launcher returns the words that come before the program's own.
	launcher func([]mount) []string
	// optIn is why only sandbox = "on" uses it, or empty if "auto" does too.
	optIn  string
	remedy string // for a confiner that does not work
}

func systemConfiner() confiner {
	if runtime.GOOS == "darwin" {
		return seatbelt()
	}
	return bubblewrap()
}

// SandboxName names the sandbox of this system.
func SandboxName() string { return systemConfiner().name }

// ProbeSandbox returns the reason that no sandbox works here, or nil.
func ProbeSandbox(ctx context.Context) error {
	output, result, err := Capture(ctx, Command{Args: []string{"true"}, Sandbox: &Sandbox{}, Timeout: 10 * time.Second})
	if err == nil && !result.OK() {
		return fmt.Errorf("%s does not work here: %s", SandboxName(), strings.TrimSpace(output))
	}
	return err
}

// Sandboxed reports whether programs run in a sandbox, given the setting agent.sandbox.
func Sandboxed(ctx context.Context, setting string) (bool, error) {
	system := systemConfiner()
	if !system.wanted(setting) {
		return false, nil
	}
	missing := ProbeSandbox(ctx)
	if missing != nil && setting == "on" {
		return false, fault.New(fault.Environment, `agent.sandbox is "on", but there is no sandbox: %v`, missing).
			Hint(`%s, or set sandbox = "auto".`, system.remedy)
	}
	return missing == nil, nil
}

// WhyUnsandboxed explains why sandbox = "auto" has found no sandbox.
func WhyUnsandboxed() string {
	system := systemConfiner()
	return cmp.Or(system.optIn, system.name+" is not usable here")
}

func (c confiner) wanted(setting string) bool {
	if c.optIn != "" {
		return setting == "on"
	}
	return setting != "off"
}

func (s *Sandbox) wrap(args []string) []string {
	if s == nil {
		return args
	}
	return slices.Concat(systemConfiner().launcher(s.mounts()), []string{"--"}, args)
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
