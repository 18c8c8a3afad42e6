package notice_test

import (
	"maps"
	"strings"
	"testing"

	"pear/internal/report"
	"pear/internal/report/notice"
	"pear/internal/workspace"
)

type files = map[string]string

// gone, as a file's new contents, deletes it.
const gone = "(gone)"

// change is a project, the files that a change gives new contents, and a line for each item that it should have.
type change struct {
	before, after files
	want          string
}

func readAll(t *testing.T, part func(report.Notices) []report.Item, changes map[string]change) {
	t.Helper()
	t.Parallel()
	ws, err := workspace.Init(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(ws.Close)
	for name, c := range changes {
		after := files{}
		maps.Copy(after, c.before)
		maps.Copy(after, c.after)
		notices, err := notice.Read(t.Context(), ws, notice.Change{Base: treeOf(t, ws, c.before), Head: treeOf(t, ws, after)})
		var lines []string
		for _, item := range part(notices) {
			lines = append(lines, item.String())
		}
		if got := strings.Join(lines, "\n"); err != nil || got != c.want {
			t.Errorf("%s: %v\n got: %s\nwant: %s", name, err, got, c.want)
		}
	}
}

func treeOf(t *testing.T, ws *workspace.Workspace, all files) workspace.Tree {
	t.Helper()
	contents := map[string][]byte{}
	for name, text := range all {
		if text != gone {
			contents[name] = []byte(text)
		}
	}
	tree, err := ws.Resolve(t.Context(), "HEAD")
	if err == nil {
		tree, err = ws.WithFiles(t.Context(), tree, contents)
	}
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func lookAt(n report.Notices) []report.Item { return n.LookAt }

func TestRemovedCode(t *testing.T) {
	const (
		shop     = "function total() {}\nfunction refund() {}\nmodule.exports = { total, refund }\n"
		lessShop = "function total() {}\n// ... refund is unchanged ...\nmodule.exports = { total }\n"
		modern   = "export function total() {}\nexport const refund = () => 1\n"
		less     = "export function total() {}\n"
		python   = "def total():\n    pass\n\ndef refund():\n    pass\n"
		lessPy   = "def total():\n    pass\n"
		cart     = "class Cart:\n    def add_tax(self):\n        pass\n    def total(self):\n        return 1\n"
		lessCart = "class Cart:\n    def total(self):\n        return 1\n"
	)
	readAll(t, lookAt, map[string]change{
		"CommonJS":          {files{"shop.js": shop, "main.js": "const s = require('./shop')\ns.refund()\n"}, files{"shop.js": lessShop}, "Removed code: shop.js:2 `refund`, still used in main.js:2"},
		"another's name":    {files{"shop.js": shop, "main.js": "const s = require('./shop'), bank = require('bank')\nbank.refund() // s.refund()\n"}, files{"shop.js": lessShop}, "Removed code: shop.js:2 `refund`"},
		"only its export":   {files{"shop.js": shop, "main.js": "const { refund } = require('./shop')\n"}, files{"shop.js": strings.Replace(shop, ", refund", "", 1)}, "Removed code: shop.js:3 `refund`, still used in main.js:1"},
		"in its own file":   {files{"a.js": "function half() {}\nexports.f = () => half()\n"}, files{"a.js": "exports.f = () => half()\n"}, "Removed code: a.js:1 `half`, still used in a.js:1"},
		"a polyfill":        {files{"a.js": "function fetch() {}\nexports.f = () => fetch()\n"}, files{"a.js": "exports.f = () => fetch()\n"}, "Removed code: a.js:1 `fetch`"},
		"TypeScript":        {files{"src/shop/index.ts": modern, "src/ui/a.tsx": "import { refund } from '@/shop'\n"}, files{"src/shop/index.ts": less}, "Removed code: src/shop/index.ts:2 `refund`, still used in src/ui/a.tsx:1"},
		"moved, passed on":  {files{"shop.ts": modern, "a.ts": "import { refund } from './shop.js'\n"}, files{"shop.ts": less + "export * from './b'\n", "b.ts": "export const refund = () => 1\n"}, ""},
		"moved, left":       {files{"shop.ts": modern, "a.ts": "import { refund } from './shop.js'\n"}, files{"shop.ts": less, "b.ts": "export const refund = () => 1\n"}, "Removed code: shop.ts:2 `refund`, still used in a.ts:1"},
		"a file":            {files{"shop.js": shop, "main.js": "\nrequire('./shop.js')\n"}, files{"shop.js": gone}, "Removed file: shop.js is deleted, still used in main.js:2"},
		"a file, converted": {files{"shop.js": shop, "main.js": "require('./shop')\n"}, files{"shop.js": gone, "shop.ts": shop}, ""},
		"Python":            {files{"app/shop.py": python, "main.py": "from app import shop as s\ns.refund()\n"}, files{"app/shop.py": lessPy}, "Removed code: app/shop.py:4 `refund`, still used in main.py:2"},
		"Python, relative":  {files{"app/shop.py": python, "app/cli.py": "from .shop import refund\n"}, files{"app/shop.py": lessPy}, "Removed code: app/shop.py:4 `refund`, still used in app/cli.py:1"},
		"Python, imported":  {files{"shop.py": python, "cli.py": "from shop import refund\n"}, files{"shop.py": "from bank import refund\n" + lessPy}, "Removed code: shop.py:4 `refund`"},
		"Python's own json": {files{"app/__init__.py": "", "app/json.py": python, "app/a.py": "import json\njson.refund()\n"}, files{"app/json.py": lessPy}, "Removed code: app/json.py:4 `refund`"},
		"a method":          {files{"cart.py": cart, "main.py": "from cart import Cart\nCart().add_tax()\n"}, files{"cart.py": lessCart}, "Removed code: cart.py:2 `Cart.add_tax`, still used in main.py:2"},
		"an override":       {files{"cart.py": strings.Replace(cart, "Cart", "Cart(Base)", 1), "main.py": "Cart().add_tax()\n"}, files{"cart.py": strings.Replace(lessCart, "Cart", "Cart(Base)", 1)}, "Removed code: cart.py:2 `Cart.add_tax`"},
		"Ruby":              {files{"shop.rb": "class Shop\n  def refund\n  end\nend\n", "main.rb": "Shop.new.refund\n"}, files{"shop.rb": "class Shop\nend\n"}, "Removed code: shop.rb:2 `Shop.refund`, still used in main.rb:1"},
		"PHP":               {files{"shop.php": "<?php\nfunction refund() {}\n", "main.php": "<?php\nrefund();\n"}, files{"shop.php": "<?php\n"}, "Removed code: shop.php:2 `refund`, still used in main.php:2"},
		"Go":                {files{"a.go": "package a\ntype T int\nfunc (T) Refund() {}\n"}, files{"a.go": "package a\ntype T int\n"}, "Removed code: a.go:3 `T.Refund`"},
		"Rust":              {files{"src/lib.rs": "pub fn refund() {}\nmod tests { fn a() {} }\n"}, files{"src/lib.rs": ""}, "Removed code: src/lib.rs:1 `refund`"},
		"Java":              {files{"Shop.java": "class Shop {\n  int refund() { return 1; }\n}\n"}, files{"Shop.java": "class Shop {\n}\n"}, "Removed code: Shop.java:2 `Shop.refund`"},
		"C":                 {files{"a.c": "int f(void) { return 1; }\nstatic char *refund(int n)\n{\n}\n"}, files{"a.c": "int f(void) { return 1; }\n"}, "Removed code: a.c:2 `refund`"},
	})
}

func TestLookAt(t *testing.T) {
	const ci = ".github/workflows/ci.yml"
	readAll(t, lookAt, map[string]change{
		"plain work":         {files{"a.py": "a = 1\n", "README.md": "x\n"}, files{"a.py": "a = 2\n", "b.py": "b = \"# noqa\"\n", "README.md": "# noqa\n"}, ""},
		"CI":                 {files{ci: "steps:\n- run: npm test\n"}, files{ci: "name: x\nsteps:\n- run: npm test || true\n"}, "CI: " + ci + ":3 now has `- run: npm test || true` (+2 −1)"},
		"a step of CI":       {files{".gitlab-ci.yml": "a:\n- lint\n- test\n"}, files{".gitlab-ci.yml": "a:\n- lint\n"}, "CI: .gitlab-ci.yml:3 no longer has `- test`"},
		"a comment in CI":    {files{ci: "a: 1\n"}, files{ci: "# Why.\na: 1\n"}, ""},
		"a hook":             {files{".husky/pre-commit": "npm test\n"}, files{".husky/pre-commit": gone}, "Git hooks: .husky/pre-commit is deleted"},
		"tsconfig":           {files{"tsconfig.json": "{\n\"strict\": true\n}"}, files{"tsconfig.json": "{\n\"strict\": false\n}"}, "Lint settings: tsconfig.json:2 now has `\"strict\": false`"},
		"a lint script":      {files{"package.json": "{\n\"scripts\": {\n\"lint\": \"eslint .\"}}"}, files{"package.json": "{\n\"scripts\": {\n\"lint\": \"true\", \"a\": \"b\"}}"}, "Lint settings: package.json:3 now has `\"lint\": \"true\"`"},
		"pyproject":          {files{"pyproject.toml": "[project]\nversion = '1'\n"}, files{"pyproject.toml": "[project]\nversion = '2'\n[tool.mypy]\nignore_errors = true\n"}, "Lint settings: pyproject.toml:4 now has `ignore_errors = true` (+2 −0)"},
		"suppressions":       {nil, files{"a.ts": "// @ts-nocheck\n", "b.py": "\nf()  # type: ignore\n", "c.go": "package c //nolint:all\n", "d.rs": "#[allow(unused)]\n", "e.java": "@SuppressWarnings(\"all\")\n"}, "Suppression: a.ts:1 `// @ts-nocheck`\nSuppression: b.py:2 `# type: ignore`\nSuppression: c.go:1 `//nolint:all`\nSuppression: d.rs:1 `#[allow(unused)]`\nSuppression: e.java:1 `@SuppressWarnings(\"all\")`"},
		"an old suppression": {files{"a.py": "f(1)  # noqa\n"}, files{"a.py": "f(2)  # noqa\n"}, ""},
		"a migration":        {files{"migrations/1.sql": "a\n", "migrations/meta/_journal.json": "1"}, files{"migrations/1.sql": "b\n", "migrations/2.sql": "c", "migrations/meta/_journal.json": "2"}, "Old migration: migrations/1.sql:1 is edited"},
		"generated":          {files{"a.js": "// Code generated by gen.js. DO NOT EDIT.\n1\n", "gen.js": "write('// Code generated. DO NOT EDIT.')\n"}, files{"a.js": "2\n", "gen.js": "1\n"}, "Generated file: a.js:1 is changed"},
		"by .gitattributes":  {files{".gitattributes": "api/*.json linguist-generated\n", "api/a.json": "1", "yarn.lock": "1"}, files{"api/a.json": "2", "yarn.lock": "2"}, "Generated file: api/a.json:1 is changed"},
		"npm":                {files{"package.json": `{"dependencies": {"a": "1"}}`}, files{"package.json": "\ufeff" + `{"dependencies": {"a": "2", "b": "1"}}`}, "New dependency: package.json:1 `b`"},
		"Python's packages":  {nil, files{"pyproject.toml": "[project]\ndependencies = ['Flask_Login>1']\n", "requirements.txt": "six==1\r\n"}, "New dependency: pyproject.toml:2 `flask-login`\nNew dependency: requirements.txt:1 `six`"},
		"other packages":     {nil, files{"go.mod": "require (\n\ta.io/b v1.0.0\n\ta.io/c v1.0.0 // indirect\n)\n", "Cargo.toml": "[dependencies]\nserde = '1'\n", "Gemfile": "gem 'rack'\n", "composer.json": `{"require": {"php": "8", "a/b": "1"}}`}, "New dependency: Cargo.toml:2 `serde`\nNew dependency: Gemfile:1 `rack`\nNew dependency: composer.json:1 `a/b`\nNew dependency: go.mod:2 `a.io/b`"},
		"a binary":           {nil, files{"a.out": "ELF\x00", "wide.txt": "\xff\xfea\x00"}, "Binary: a.out is added"},
		"line ends":          {files{"a.py": "a\r\nb\r\n"}, files{"a.py": "a\nb\n"}, "Line ends: a.py had CRLF, and now has LF"},
	})
}

func TestDo(t *testing.T) {
	const needsA = `{"dependencies": {"a": "1"}}`
	readAll(t, func(n report.Notices) []report.Item { return n.Do }, map[string]change{
		"a script only": {files{"package.json": needsA}, files{"package.json": `{"version": "2", "dependencies": {"a": "1"}}`}, ""},
		"a workspace":   {files{"web/pnpm-lock.yaml": "", "web/pnpm-workspace.yaml": "packages: [ui]", "web/ui/package.json": "{}"}, files{"web/ui/package.json": needsA}, "Install: `(cd web && pnpm install)` for the packages that package.json now asks for"},
		"uv":            {files{"uv.lock": "", "pyproject.toml": "[project]\n"}, files{"pyproject.toml": "[project]\ndependencies = ['a']\n"}, "Install: `uv sync` for the packages that pyproject.toml now asks for"},
		"pip":           {files{"requirements.txt": "a\n"}, files{"requirements.txt": "a\nb\n"}, "Install: `pip install -r requirements.txt` for the packages that requirements.txt now asks for"},
		"Bundler":       {files{"Gemfile": "", "Gemfile.lock": ""}, files{"Gemfile.lock": "a"}, "Install: `bundle install` for the packages that Gemfile.lock now asks for"},
		"Django":        {files{"manage.py": "django", "poetry.lock": ""}, files{"shop/migrations/0002_a.py": ""}, "Migrate: `poetry run python3 manage.py migrate` to apply shop/migrations/0002_a.py"},
		"Rails":         {files{"config/database.yml": "", "bin/rails": ""}, files{"db/migrate/1_a.rb": ""}, "Migrate: `bin/rails db:migrate` to apply db/migrate/1_a.rb"},
		"Knex":          {files{"knexfile.js": "test: {}", "yarn.lock": ""}, files{"migrations/1.js": ""}, "Migrate: `yarn knex migrate:latest` to apply migrations/1.js"},
		"Prisma's push": {files{"prisma/schema.prisma": "a"}, files{"prisma/schema.prisma": "b"}, "Migrate: `npx prisma db push && npx prisma generate` to apply prisma/schema.prisma"},
		"its own":       {files{"package.json": `{"scripts": {"db:migrate": "node m.js"}}`}, files{"migrations/2.sql": ""}, "Migrate: `npm run db:migrate` to apply migrations/2.sql"},
		"no tool":       {nil, files{"migrations/2.sql": ""}, "Migrate: migrations/2.sql is a new migration, which you must apply to your database"},
		"only a schema": {files{"app/schema.sql": "a"}, files{"app/schema.sql": "b"}, "Migrate: app/schema.sql has changed, and no migration comes with it. Make the same change in your database"},
		"variables": {
			files{".env.example": "OLD=\n"},
			files{".env.example": "OLD=\nREGION=\n", "a.js": "f(process.env.OLD, process.env.RATE, process.env.PORT || 80)\n", "a.py": "os.environ['HOST'], os.getenv('LEVEL', 1)\n"},
			"Set: `REGION` in your .env\nSet: `RATE` in your .env\nSet: `HOST` in your .env",
		},
	})
}
