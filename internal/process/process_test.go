package process

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"pear/internal/fault"
)

func TestEachWayToEnd(t *testing.T) {
	for name, c := range map[string]struct {
		command Command
		want    Result
	}{
		"exit code": {Command{Args: Shell("exit 3")}, Result{ExitCode: 3}},
		"time":      {Command{Args: Shell("trap '' TERM; sleep 600"), Timeout: 200 * time.Millisecond}, Result{ExitCode: -1, TimedOut: true}},
		"silence":   {Command{Args: Shell("exec sleep 600"), Idle: 50 * time.Millisecond}, Result{ExitCode: -1, Idle: true}},
	} {
		if got, err := Run(t.Context(), c.command); got != c.want || err != nil {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	if _, err := Run(t.Context(), Command{Args: []string{"/no/such/program"}}); err == nil || fault.KindOf(err) != fault.Environment {
		t.Errorf("a missing program gave %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(cancelled, Command{Args: Shell("true")}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gave %v", err)
	}
}

func TestNoChildOutlivesANormalExit(t *testing.T) {
	escape := `perl -e 'use POSIX; setsid; open F, ">ready"; exec "sleep", 600' & until [ -e ready ]; do sleep 0.05; done; echo done`
	output, result, err := Capture(t.Context(), Command{Args: Shell(escape), Dir: t.TempDir()})
	if output != "done\n" || !result.OK() || err != nil {
		t.Fatalf("got %q, %+v, %v", output, result, err)
	}
	if left := marked(Mark(), 0); len(left) > 0 {
		t.Errorf("still running: %v", left)
	}
}

func TestArgumentsStayWords(t *testing.T) {
	if output, _, _ := Capture(t.Context(), Command{Args: Shell("printf '[%s]'", "a b", "$(false); *")}); output != "[a b][$(false); *]" {
		t.Errorf("got %q", output)
	}
}

func TestOutputKeepsBothEnds(t *testing.T) {
	output, _, _ := Capture(t.Context(), Command{Args: Shell("echo first; head -c 5000000 /dev/zero; echo last")})
	if !strings.HasPrefix(output, "first\n") || !strings.HasSuffix(output, "last\n") || len(output) > 4*keep {
		t.Errorf("kept %d bytes", len(output))
	}
}
