package cli_test

import (
	"bufio"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"pear/internal/config"
	"pear/internal/demo"
	"pear/internal/toolchain"
)

// served is a demo's project with `pear serve` running on it.
type served struct {
	t       *testing.T
	dir     string
	environ []string
	server  *exec.Cmd
	address *url.URL
}

// serve opens the board on a demo's project, with an agent of one's own.
func serve(t *testing.T, project, agent string) *served {
	return serveIn(t, project, agent, toolchain.Environ(t))
}

// serveIn is serve in an environment, which may choose another agent.
func serveIn(t *testing.T, project, agent string, environ []string) *served {
	toolchain.Need(t, "go")
	s := &served{t: t, dir: filepath.Join(t.TempDir(), "shop"), environ: environ}
	_, _, err := demo.SetUp(t.Context(), project, s.dir, false)
	s.check(err)
	settings := "[agent]\nname = \"command\"\nsandbox = \"off\"\ncommand = \"" + agent + "\"\n"
	s.check(os.WriteFile(filepath.Join(s.dir, config.Path), []byte(settings), 0o644))
	s.check(s.command("git", "commit", "--quiet", "--all", "--message", "Choose the agent").Run())
	s.listen()
	return s
}

func (s *served) listen() {
	s.server = s.command("pear", "serve", "--port", "0")
	stdout, err := s.server.StdoutPipe()
	s.check(err)
	s.check(s.server.Start())
	s.t.Cleanup(func() { _ = s.server.Wait() }) // The end of the test's context has interrupted it.
	line, err := bufio.NewReader(stdout).ReadString('\n')
	s.check(err)
	s.address, err = url.Parse(strings.TrimSpace(line))
	s.check(err)
}

func (s *served) check(err error) {
	if s.t.Helper(); err != nil {
		s.t.Fatal(err)
	}
}

func (s *served) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), program, args...)
	cmd.Dir, cmd.Env = s.dir, s.environ
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, time.Minute
	return cmd
}

// pear runs a command, and returns a field of its JSON document.
func (s *served) pear(field string, args ...string) string {
	s.t.Helper()
	document, err := s.command("pear", append(args, "--json")...).Output()
	s.check(err)
	return gjson.GetBytes(document, field+"|@ugly").String()
}

// visit gets a page, or with a form posts to it, and returns the response, of which it demands some words.
func (s *served) visit(path string, form url.Values, words string) string {
	s.t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.address.JoinPath(path).String(), strings.NewReader(form.Encode()))
	s.check(err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultClient.Do(request)
	s.check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if s.check(err); !strings.Contains(string(body), words) {
		s.t.Fatalf("%s %s lacks %q:\n%s", method, path, words, body)
	}
	return string(body)
}

func TestServeShowsStoriesAtTheAddressThatItPrints(t *testing.T) {
	t.Parallel()
	s := serve(t, "sprint", "false")
	if s.address.Hostname() != "127.0.0.1" {
		t.Errorf("the board listens at %s", s.address.Host)
	}
	s.pear("id", "story", "add", "Gift cards")
	s.visit("/", nil, "Gift cards")

	second := s.command("pear", "serve", "--port", s.address.Port())
	if said, _ := second.CombinedOutput(); second.ProcessState.ExitCode() != 4 || !strings.Contains(string(said), "Choose another --port") {
		t.Errorf("a second board on the port: %v\n%s", second.ProcessState, said)
	}
}

func TestServeStartsStopsAndResumesRunsRace(t *testing.T) {
	toolchain.Slow(t)
	t.Parallel()
	s := serve(t, "sprint", "sleep 3600")
	s.visit("/runs", url.Values{"command": {"build"}, "text": {"--missing.md"}}, "--missing.md: no such file")
	s.visit("/runs", url.Values{"command": {"plan"}, "text": {"--help for shoppers"}}, ">Stop<")
	run := "/runs/" + s.pear("runs.0.run", "status")
	s.visit("/runs", url.Values{"command": {"plan"}, "text": {"Another"}}, "is working in this tree")

	s.visit(run+"/stop", url.Values{}, "Backlog")
	s.visit(run, nil, ">Resume<")
	s.visit(run+"/resume", url.Values{}, "Backlog")
	s.visit(run, nil, ">Stop<")

	s.check(s.server.Process.Signal(os.Interrupt))
	s.check(s.server.Wait())
	if got := s.pear("runs.#.status", "status"); got != `["interrupted"]` {
		t.Errorf("after the board has stopped, the runs are %s: %s", got, s.pear("runs.#.error", "status"))
	}
}
