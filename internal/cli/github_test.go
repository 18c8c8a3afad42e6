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
	serveGitHub(ts)
	host := func(remote, name, folder string) {
		hostAs(ts, name, folder)
		ts.Check(ts.Exec("git", "clone", "-q", "--bare", ".", ts.Getenv("WORK")+"/"+folder))
		ts.Check(ts.Exec("git", "remote", "add", "-f", remote, "git@github.localhost:"+name+".git"))
	}
	if len(args) == 0 {
		host("origin", "acme/calc", "remote.git")
		return
	}
	host("origin", args[0], "fork.git")
	host("upstream", "acme/calc", "remote.git")
}

// serveGitHub leads gh to a server on loopback, and git's SSH addresses to the folders that hostAs names.
func serveGitHub(ts *testscript.TestScript) {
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
}

// hostAs serves a bare repository in $WORK under a name such as acme/calc.
func hostAs(ts *testscript.TestScript, name, folder string) {
	work := ts.Getenv("WORK")
	owner, _, _ := strings.Cut(name, "/")
	ts.Check(os.MkdirAll(work+"/hosted/"+owner, 0o755))
	ts.Check(os.Symlink(work+"/"+folder, work+"/hosted/"+name+".git"))
}
