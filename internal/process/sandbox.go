package process

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// Sandbox is what bubblewrap keeps from a program. Paths are absolute; those
// that do not exist are passed over. All else stays as the user has it.
type Sandbox struct {
	ReadOnly []string // files or folders
	Hidden   []string // folders that appear empty
	Writable []string // folders within those that stay as they are
}

// ProbeSandbox returns the reason that no sandbox works here, or nil.
func ProbeSandbox(ctx context.Context) error {
	output, result, err := Capture(ctx, Command{Args: []string{"true"}, Sandbox: &Sandbox{}, Timeout: 10 * time.Second})
	if err == nil && !result.OK() {
		return fmt.Errorf("bubblewrap does not work here: %s", strings.TrimSpace(output))
	}
	return err
}

func (s *Sandbox) wrap(args []string) []string {
	if s == nil {
		return args
	}
	wrapped := []string{"bwrap", "--dev-bind", "/", "/", "--die-with-parent", "--cap-drop", "ALL"}
	var mounts [][]string
	for flag, paths := range map[string][]string{"--ro-bind": s.ReadOnly, "--tmpfs": s.Hidden, "--bind": s.Writable} {
		for _, path := range paths {
			switch info, missing := os.Lstat(path); {
			case missing != nil || info.Mode()&os.ModeSymlink != 0:
			case flag != "--tmpfs":
				mounts = append(mounts, []string{flag, path, path})
			case info.IsDir():
				mounts = append(mounts, []string{flag, path})
			}
		}
	}
	// A later mount covers an earlier one, so the deeper path and then the stricter flag come last.
	slices.SortFunc(mounts, func(a, b []string) int { return cmp.Or(cmp.Compare(a[1], b[1]), cmp.Compare(a[0], b[0])) })
	wrapped = append(wrapped, slices.Concat(mounts...)...)
	return append(append(wrapped, "--"), args...)
}
