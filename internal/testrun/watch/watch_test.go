package watch

import (
	"os"
	"path/filepath"
	"testing"

	"pear/internal/process"
)

func TestVariablesAreReadWhereEnvLacksItsNulFlag(t *testing.T) {
	bin := t.TempDir()
	const oldEnv = "#!/bin/sh\n[ \"$1\" = -0 ] && exit 1\nexec /usr/bin/env \"$@\"\n"
	if err := os.WriteFile(filepath.Join(bin, "env"), []byte(oldEnv), 0o755); err != nil {
		t.Fatal(err)
	}
	const value = "two\nlines, 100% \\n é"
	seen := ""
	watcher := Watcher{Programs: []string{"runner"}, Meet: func(call *Call) bool {
		seen = process.Getenv(call.Env, "VALUE")
		return true
	}}
	env := []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "VALUE=" + value}
	result, err := watcher.Run(t.Context(), process.Command{Args: process.Shell("runner"), Env: env})
	if err != nil || !result.OK() || seen != value {
		t.Errorf("the runner was met with %q, and the command ended with %+v, %v", seen, result, err)
	}
}
