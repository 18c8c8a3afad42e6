package cli_test

import (
	"net/http/httptest"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"pear/internal/forge/githubtest"
)

// github [FORK] gives the repository a remote, acme/calc in $WORK/remote.git, and the real gh a server on
// loopback. With FORK, such as me/calc, origin is that fork, in $WORK/fork.git, and acme/calc is upstream.
func github(ts *testscript.TestScript, _ bool, args []string) {
	need(ts, false, []string{"gh"})
	work := ts.Getenv("WORK")
	server := httptest.NewServer(githubtest.New(work))
	ts.Defer(server.Close)
	// gh speaks plain HTTP to this one host name, and so can be led to the server as to a proxy.
	for name, value := range map[string]string{
		"GH_HOST": "github.localhost", "GH_TOKEN": "dummy", "GH_NO_UPDATE_NOTIFIER": "1",
		"HTTP_PROXY": server.URL, "NO_PROXY": "", "no_proxy": "",
		"GIT_SSH_VARIANT": "simple", "GIT_SSH_COMMAND": `cd "$WORK/hosted"; serve() { eval "$2"; }; serve`,
	} {
		ts.Setenv(name, value)
	}
	host := func(remote, name, folder string) {
		owner, _, _ := strings.Cut(name, "/")
		ts.Check(os.MkdirAll(work+"/hosted/"+owner, 0o755))
		ts.Check(os.Symlink(work+"/"+folder, work+"/hosted/"+name+".git"))
		ts.Check(ts.Exec("git", "clone", "-q", "--bare", ".", work+"/"+folder))
		ts.Check(ts.Exec("git", "remote", "add", "-f", remote, "git@github.localhost:"+name+".git"))
	}
	if len(args) == 0 {
		host("origin", "acme/calc", "remote.git")
		return
	}
	host("origin", args[0], "fork.git")
	host("upstream", "acme/calc", "remote.git")
}
