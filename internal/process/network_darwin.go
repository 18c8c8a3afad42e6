package process

import "os/exec"

const hasNamespaces = false

// hidePorts is never asked to hide any, as ProbeHiddenPorts fails.
func hidePorts(*exec.Cmd, []int) {}
