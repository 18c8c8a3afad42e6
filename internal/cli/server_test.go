package cli_test

import (
	"fmt"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pear/internal/environment/servertest"
)

// server postgres|mariadb starts a server with the user's database, and sets $SERVER_URL and $SERVER_PORT. server stop ends it.
func server(ts *testscript.TestScript, _ bool, args []string) {
	running := ts.Value("server").(*servertest.Server)
	if args[0] == "stop" {
		running.Stop()
		return
	}
	start := map[string]func() (*servertest.Server, error){"postgres": servertest.Postgres, "mariadb": servertest.MariaDB}[args[0]]
	*running = *servertest.For(ts.Value("t").(testing.TB), start)
	ts.Setenv("SERVER_URL", running.URL)
	ts.Setenv("SERVER_PORT", running.Port)
}

// sql STATEMENT runs a statement in the user's database, and prints its rows on one line.
func query(ts *testscript.TestScript, _ bool, args []string) {
	rows, err := ts.Value("server").(*servertest.Server).Query(servertest.Database, args[0])
	ts.Check(err)
	fmt.Fprintln(ts.Stdout(), rows)
}
