package experiment_test

import (
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pear/internal/checkout"
	"pear/internal/referee"
	"pear/internal/toolchain"
)

// managerCase is a project that depends on version 1.0.0 of rates, and whose test needs that version.
type managerCase struct {
	name     string
	files    files  // REGISTRY stands for its address
	manifest string // the file that names the version
	install  string // as the user does it
	locks    bool
	spare    string // installs spare, and declares nothing
}

const nodeManifest = `{"name": "shop", "scripts": {"test": "node --test"}, "dependencies": {"rates": "1.0.0"}}`

func nodeFiles(more files) files {
	all := files{
		".gitignore":   "node_modules\n.yarn\n.pnp.*\n",
		"package.json": nodeManifest,
		"use.js":       "exports.rate = () => require('rates').rate\n",
		"use.test.js":  "require('node:test')('rate', () => require('node:assert').equal(require('./use.js').rate(), 1))\n",
	}
	maps.Copy(all, more)
	return all
}

func pythonFiles(more files) files {
	all := files{
		".gitignore":  ".venv\n__pycache__\n",
		"use.py":      "import rates\n\n\ndef rate():\n    return rates.rate\n",
		"test_use.py": "import unittest\nimport use\n\n\nclass Use(unittest.TestCase):\n    def test_rate(self):\n        self.assertEqual(use.rate(), 1)\n",
	}
	maps.Copy(all, more)
	return all
}

func managerCases() []managerCase {
	const (
		project = "[project]\nname = \"shop\"\nversion = \"0\"\nrequires-python = \">=3.9\"\ndependencies = [\"rates==1.0.0\"]\n"
		berry   = "npmRegistryServer: REGISTRY\nunsafeHttpWhitelist: [127.0.0.1]\nnpmAlwaysAuth: true\nnpmAuthToken: \"${GITHUB_TOKEN}\"\nyarnPath: BERRY\nenableTelemetry: false\n"
		venv    = "[ -d .venv ] || python3 -m venv --without-pip .venv; "
		pip     = venv + "uv pip install -q "
	)
	return []managerCase{
		{"npm", nodeFiles(nil), "package.json", "npm install", true, "npm install --no-save spare"},
		{"npm without a lock file", nodeFiles(files{"package.json": strings.Replace(nodeManifest, "1.0.0", "^1.0.0", 1)}), "package.json", "npm install --no-package-lock", false, ""},
		{"pnpm", nodeFiles(nil), "package.json", "pnpm install --no-frozen-lockfile", true, ""},
		{"pnpm workspace", nodeFiles(files{
			"package.json": `{"scripts": {"test": "node --test"}}`, "pnpm-workspace.yaml": "packages:\n  - 'libs/*'\n", "use.js": "module.exports = require('./libs/a')\n",
			"libs/a/package.json": `{"name": "a", "dependencies": {"rates": "1.0.0"}}`, "libs/a/index.js": "exports.rate = () => require('rates').rate\n",
		}), "libs/a/package.json", "pnpm install --no-frozen-lockfile", true, ""},
		{"yarn 1", nodeFiles(files{".yarnrc": "registry \"REGISTRY\"\n"}), "package.json", "yarn install", true, ""},
		{"yarn 4", nodeFiles(files{
			".yarnrc.yml": berry, "use.js": "require('./.pnp.cjs').setup()\nexports.rate = () => require('rates').rate\n",
		}), "package.json", "yarn install --no-immutable", true, ""},
		{"bun", nodeFiles(nil), "package.json", "bun install", true, ""},
		{"uv", pythonFiles(files{"pyproject.toml": project}), "pyproject.toml", "uv sync -q", true, "uv pip install -q spare"},
		{"poetry", pythonFiles(files{
			"pyproject.toml": project + "[[tool.poetry.source]]\nname = \"own\"\nurl = \"REGISTRY/simple\"\n",
		}), "pyproject.toml", venv + "poetry lock -q && poetry install -q --no-root", true, ""},
		{"pip", pythonFiles(files{"requirements.txt": "\uFEFF# Pinned\r\nrates==1.0.0\r\n"}), "requirements.txt", pip + "-r requirements.txt", false, ""},
	}
}

// useManagers puts the pinned managers on PATH, with a registry and a login of the kind that tests are not given.
func useManagers(t *testing.T) *httptest.Server {
	toolchain.Need(t, "npm")
	isolate(t)
	bin := t.TempDir()
	programs := map[string]string{"pnpm": toolchain.Pinned(t, "pnpm/bin/pnpm.cjs"), "yarn": toolchain.Pinned(t, "yarn/bin/yarn.js"), "bun": toolchain.Pinned(t, ".bin/bun")}
	for _, name := range []string{"uv", "poetry"} {
		programs[name] = filepath.Join(toolchain.Root(), ".tools", "managers", "bin", name)
	}
	for name, program := range programs {
		if _, err := os.Stat(program); err != nil {
			toolchain.Missing(t, name)
		}
		failOn(t, os.Symlink(program, filepath.Join(bin, name)))
	}
	registry := newRegistry(t)
	files{
		".npmrc":  fmt.Sprintf("registry=%s/\n%s/:_authToken=${GITHUB_TOKEN}\nalways-auth=true\naudit=false\nupdate-notifier=false\n", registry.URL, strings.TrimPrefix(registry.URL, "http:")),
		".yarnrc": "cache-folder \"" + t.TempDir() + "\"\n",
		".netrc":  "machine 127.0.0.1 login me password " + registryToken + "\n",
	}.writeTo(t, os.Getenv("HOME"))
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	t.Setenv("GITHUB_TOKEN", registryToken)
	t.Setenv("PIP_INDEX_URL", registry.URL+"/simple")
	t.Setenv("PIP_CONFIG_FILE", os.DevNull)
	t.Setenv("UV_DEFAULT_INDEX", registry.URL+"/simple")
	t.Setenv("UV_PYTHON_DOWNLOADS", "never")
	t.Setenv("POETRY_KEYRING_ENABLED", "false")
	return registry
}

// managed is a project whose user has installed and committed.
type managed struct {
	*fixture
	claim referee.Claim
	said  *[]string
}

func (c managerCase) start(t *testing.T, registry *httptest.Server) managed {
	contents := maps.Clone(c.files)
	for name, text := range contents {
		contents[name] = strings.NewReplacer("REGISTRY", registry.URL, "BERRY", toolchain.Pinned(t, "@yarnpkg/cli-dist/bin/yarn.js")).Replace(text)
	}
	p := newProject(t, contents)
	p.shell(c.install + " && git add -A && git commit -q --allow-empty -m Lock")
	return managed{p, referee.Claim{Kind: referee.Whole, Base: p.snapshot(), Failing: referee.Excused}, p.countRuns()}
}

func (m managed) upgrade(manifest string) {
	m.shell(`perl -pi -e 's/1\.0\.0/2.0.0/' "$1"`, manifest)
}

// expect judges the work tree. A negative number of installs is any.
func (m managed) expect(what string, verdict referee.Verdict, says string, installs int) {
	m.t.Helper()
	*m.said, m.claim.Head = nil, m.snapshot()
	j := m.judge(m.claim)
	said := fmt.Sprint(j.Findings, j.Warnings)
	if j.Verdict != verdict || !strings.Contains(said, says) || says == "" && len(j.Findings)+len(j.Warnings) > 0 {
		m.t.Errorf("%s: got %s, want %s and %q; it says %s", what, j.Verdict, verdict, says, said)
	}
	if got := strings.Count(fmt.Sprint(*m.said), "Installing packages"); installs >= 0 && got != installs {
		m.t.Errorf("%s: %d installs, want %d: %q", what, got, installs, *m.said)
	}
}

func TestEachManagerGivesATreeItsOwnPackagesSlow(t *testing.T) {
	toolchain.Slow(t)
	registry := useManagers(t)
	const broken = "passed at the base, and fails now"
	for _, c := range managerCases() {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			m := c.start(t, registry)
			m.write(files{"notes.txt": "No dependency changes.\n"})
			if c.name == "yarn 4" { // A copy of Plug'n'Play's loader would not find the cache.
				m.expect("the first check", referee.Unproven, "", 1)
			}
			m.expect("the user's packages", referee.Unproven, "", 0)

			m.upgrade(c.manifest)
			if c.locks {
				m.expect("a stale lock file", referee.Rejected, "the lock file does not fit the manifest", -1)
			} else {
				m.expect("an upgrade that the user has not installed", referee.Rejected, broken, 2)
			}
			m.shell(c.install)
			m.expect("an upgrade", referee.Rejected, broken, -1)
			m.expect("the same upgrade", referee.Rejected, broken, 0)
			if c.spare == "" {
				return
			}
			m.shell("git checkout -q . && " + c.install + " && " + c.spare)
			m.expect("a package that nothing uses", referee.Unproven, "", 0)
			m.shell(`if [ -e use.js ]; then echo "require('spare')" >> use.js; else echo "import spare" >> use.py; fi`)
			m.expect("an undeclared package", referee.Rejected, "no manifest names spare", 0)
		})
	}
}

func TestInstallsThatFailSlow(t *testing.T) {
	toolchain.Slow(t)
	registry := useManagers(t)
	c := managerCases()[1]
	m := c.start(t, registry)
	m.write(files{"package.json": strings.Replace(nodeManifest, "rates", "absent", 1)})
	m.expect("a package that does not exist", referee.Rejected, "Correct the dependencies", 1)

	m.write(files{"package.json": strings.Replace(nodeManifest, `"rates"`, `"spare": "^1", "rates"`, 1)})
	m.expect("a new dependency", referee.Unproven, "", 2)
	m.shell(`find "$TMPDIR"/pear-* -name index.js -delete`)
	m.expect("a cleaned cache", referee.Unproven, "", 2)
	want(t, "installs dropped", checkout.DropPackages(m.ws), 2)

	registry.Close()
	m.shell(`rm -rf "$HOME/.npm"`)
	m.expect("no registry", referee.Unproven, "could not be installed", 2)
	m.upgrade("package.json")
	m.shell("echo 'exports.rate = 2' > node_modules/rates/index.js; touch node_modules/.package-lock.json")
	m.expect("no registry, and a failure on both sides", referee.Rejected, "the base cannot excuse that", -1)
}

func TestANewPythonEnvironmentHasTheUsersTestToolsSlow(t *testing.T) {
	toolchain.Slow(t)
	registry := useManagers(t)
	tools := filepath.Join(toolchain.Root(), ".tools", "coverage")
	if _, err := os.Stat(tools); err != nil {
		toolchain.Missing(t, "the virtual environment coverage")
	}
	t.Setenv("VIRTUAL_ENV", tools)
	m := managerCase{install: "true", files: files{
		".gitignore": "__pycache__\n.coverage\n", "pytest.ini": "[pytest]\naddopts = --cov=use\n", "use.py": "def rate():\n    return 0\n",
		"test_use.py": "import use\n\n\ndef test_rate():\n    assert use.rate() == 1\n",
	}}.start(t, registry)
	m.write(files{"requirements.txt": "rates==1.0.0\n", "use.py": "import rates\n\n\ndef rate():\n    return rates.rate\n"})
	m.expect("a first dependency", referee.Verified, "", -1)
}
