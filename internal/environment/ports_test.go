package environment

import (
	"reflect"
	"strings"
	"testing"

	"pear/internal/process"
)

func TestHowAPortIsNamed(t *testing.T) {
	merely, widely := naming{anywhere: true}, naming{anywhere: true, byTests: true}
	for _, c := range []struct {
		file, line string
		computed   bool
		want       naming
	}{
		{"page.test.js", "fetch('http://localhost:3000/')", false, naming{anywhere: true, byTests: true, onlyIn: []string{"page.test.js"}}},
		{"tests/conftest.py", "PORT = 3000", false, widely},
		{"playwright.config.ts", "webServer: { port: 3000 },", false, widely},
		{".env", `export SITE="http://127.0.0.1:3000"`, false, widely},
		{".env.test", "PORT=3000", false, widely},
		{"", "BASE_URL=http://[::1]:3000", false, widely},
		{"package.json", `"e2e": "start-server-and-test dev 3000 cy"`, false, widely},
		{"src/config.js", "exports.port = 3000", true, widely},

		{"src/config.js", "exports.port = 3000", false, merely},
		{"package.json", `"dev": "next dev -p 3000"`, false, merely},
		{"vite.config.ts", "server: { port: 3000 },", false, merely},
		{".env", "PORT=3000", false, merely},
		{"slow.test.js", "export const patience = { timeout: 3000 }", false, merely},

		{".env", "DATABASE_URL=postgresql+psycopg://app:pw@localhost:3000/app", false, naming{asService: true}},
		{".env", "export SEARCH_URL = http://localhost:3000", false, naming{asService: true}},
	} {
		found := mentions{lines: []mention{{c.file, c.line}}, computed: c.computed}
		if got := found.naming(3000, []string{"SEARCH_URL"}); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: %s: got %+v, want %+v", c.file, c.line, got, c.want)
		}
	}
}

func TestWhatRunsFromATree(t *testing.T) {
	for _, c := range []struct {
		dir, command string
		want         bool
	}{
		{"/home/shop/web", "node server.js", true},
		{"/", "/home/shop/bin/server", true},
		{"/home", "python -m http.server --directory=shop/public", true},
		{"/", "java -cp /lib/a.jar:/home/shop/classes Main", true},
		{"/home/shop-two", "node server.js", false},
		{"/home", "shop serve", false},
	} {
		args := strings.Fields(c.command)
		if got := runsFrom(process.Server{Dir: c.dir, Program: "/usr/bin/program", Args: args}, []string{"/home/shop"}); got != c.want {
			t.Errorf("%s in %s: got %t", c.command, c.dir, got)
		}
	}
}

func TestAnAgentKeepsTheWayToItsModel(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	environ := []string{"ANTHROPIC_BASE_URL=http://localhost:4000", "https_proxy=http://localhost:8080", "BASE_URL=http://localhost:3000"}
	for port, want := range map[int]bool{4000: true, 8080: true, 3000: false, 400: false} {
		if got := servesModel(port, environ); got != want {
			t.Errorf("port %d: got %t", port, got)
		}
	}
	box := &process.Sandbox{HiddenPorts: []int{3000, 4000}}
	if KeepReachable(box, "", "http://127.0.0.1:4000/v1"); !reflect.DeepEqual(box.HiddenPorts, []int{3000}) {
		t.Errorf("hidden are %v", box.HiddenPorts)
	}
}
