package process

import (
	"context"
	"errors"
	"strings"
	"time"
)

// ProbeHiddenPorts returns the reason that the sandbox cannot hide ports here, or nil.
func ProbeHiddenPorts(ctx context.Context) error {
	if !hasNamespaces {
		return errors.New("this system has no network namespaces")
	}
	box := &Sandbox{HiddenPorts: []int{1}}
	output, result, err := Capture(ctx, Command{Args: []string{"true"}, Sandbox: box, Timeout: 30 * time.Second})
	if err == nil && !result.OK() {
		return errors.New(strings.TrimSpace(output))
	}
	return err
}
