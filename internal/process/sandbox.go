package process

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"
)

// Sandbox is what bubblewrap keeps from a program. Paths are absolute; those
// that do not exist are passed over. All else stays as the user has it.
type Sandbox struct {
	ReadOnly []string // files or folders
	Hidden   []string // folders that appear empty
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
	for _, path := range s.ReadOnly {
		if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSymlink == 0 {
			wrapped = append(wrapped, "--ro-bind", path, path)
		}
	}
	for _, path := range s.Hidden {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			wrapped = append(wrapped, "--tmpfs", path)
		}
	}
	return append(append(wrapped, "--"), args...)
}
