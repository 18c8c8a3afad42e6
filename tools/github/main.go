// Command github serves the tests' GitHub on loopback, for trying `pear pr --follow` by hand.
//
//	go run ./tools/github DIR CLONE
//
// It copies the clone to DIR/remote.git, and makes that its origin. DIR/bin/gh runs the real gh
// against the server, as the user in $GH_AS. Package githubtest says what else DIR holds.
package main

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"

	"pear/internal/forge/githubtest"
	"pear/internal/text"
)

func main() {
	if err := serve(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "github:", err)
		os.Exit(1)
	}
}

const setUp = `set -e
mkdir -p "$1/bin" "$1/ci" "$1/acme"
[ -d "$1/remote.git" ] || git clone -q --bare . "$1/remote.git"
ln -sfn ../remote.git "$1/acme/calc.git"
git remote remove origin 2> /dev/null || true
git config ssh.variant simple
git config core.sshCommand "$2"
git remote add -f origin git@github.localhost:acme/calc.git`

const wrapper = `#!/bin/sh
export GH_HOST=github.localhost GH_TOKEN="${GH_AS:-me}" GH_NO_UPDATE_NOTIFIER=1 HTTP_PROXY=http://%s NO_PROXY= no_proxy=
exec %s "$@"
`

func serve(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: github DIR CLONE, where CLONE is a repository whose origin may be replaced")
	}
	dir, err := filepath.Abs(args[0])
	if err != nil {
		return err
	}
	gh, err := exec.LookPath("gh")
	if err != nil {
		return err
	}
	if filepath.Dir(gh) == filepath.Join(dir, "bin") {
		return errors.New("the first gh on PATH must be the real one")
	}
	command := exec.Command("sh", "-c", setUp, "sh", dir, "cd "+text.ShellQuote(dir)+`; serve() { eval "$2"; }; serve`)
	command.Dir, command.Stderr = args[1], os.Stderr
	if err := command.Run(); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "bin", "gh"), fmt.Appendf(nil, wrapper, listener.Addr(), text.ShellQuote(gh)), 0o755); err != nil {
		return err
	}
	fmt.Printf("export PATH=%s:$PATH\n", text.ShellQuote(filepath.Join(dir, "bin")))
	return http.Serve(listener, githubtest.New(dir))
}
