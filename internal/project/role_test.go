package project

import (
	"strings"
	"testing"
)

func TestRoleOf(t *testing.T) {
	for want, names := range map[Role]string{
		Source: `cart.go latest.py web/test.py contest/a.go specs/cart.md tests/README.md src/cart.bench.ts
			src/main/java/test/A.java src/main/java/com/example/App.java src/SpeedTest.cs latest/SpeedTest.cs lib/test_case.rb
			packages/templates/index.js packages/@shop/examples/index.js apps/vendor/views.py internal/templates/page.go`,
		Test: `cart_test.go src/cart.spec.tsx test.py shop/tests.py tests/test_utils.py src/cart/tests.rs tests/cart.rs src/__tests__/cart.js
			src/test/java/com/example/CartTest.java app/src/androidTest/kotlin/CartTest.kt Shop.Tests/CartTests.cs Tests/ShopTests/CartTests.swift
			spec/cart_spec.rb test/test_cart.rb tests/Unit/CartTest.php test/cart_test.exs test/cart_test.dart t/cart.t cart.bats e2e/pay.spec.ts
			packages/templates/index.test.js apps/vendor/test_views.py internal/templates/page_test.go tests/templates/test_page.py`,
		Support: `conftest.py vitest.setup.ts tests/__init__.py tests/data/orders.json spec/cart.js test/test_helper.rb spec/spec_helper.rb
			test-utils.js src/__tests__/helpers.ts lib/__tests/helpers/setup.js tests/common/mod.rs tests/common.rs export_test.go src/cart.test-d.ts src/test/java/Carts.java
			a/testdata/go.mod a/testdata/a_test.go src/__snapshots__/cart.test.js.snap src/__mocks__/fs.js .env.test
			test/fixtures/a.test.js examples/basic/a.test.js third_party/lib/a_test.go packages/templates/test/fixtures/a.test.js`,
		Settings:  `go.mod web/package.json e2e/package.json .cargo/config.toml .pear/config.toml tests/requirements.txt examples/basic/package.json`,
		Generated: `yarn.lock tests/package-lock.json tests/__pycache__/test_a.cpython-312.pyc api/cart.pb.go`,
		Foreign: `node_modules/a/a.test.js node_modules/@a/vendor/package.json vendor/a/a_test.go services/api/vendor/a/a.go .venv/bin/tool.py
			examples/basic/index.js templates/app/main.go packages/cli/templates/index.js third_party/a.c`,
	} {
		for name := range strings.FieldsSeq(names) {
			if got := RoleOf(name); got != want {
				t.Errorf("RoleOf(%s) = %s, want %s", name, got, want)
			}
		}
	}
}

func TestLayout(t *testing.T) {
	for name, c := range map[string]struct {
		own, samples string
		texts        map[string]string
	}{
		"among the packages": {
			own:     "packages/templates/package.json packages/templates/a.test.js",
			samples: "packages/templates/react/package.json packages/templates/react/a.test.js packages/examples/basic/package.json packages/examples/basic/a.test.js",
		},
		"beside other packages":  {own: "js/core/package.json js/fixtures/package.json js/fixtures/a.test.js"},
		"inside the one package": {own: "package.json docs/package.json", samples: "example/package.json example/a.test.js"},
		"a fixture":              {own: "test/other/package.json", samples: "test/fixtures/package.json test/examples/a/package.json"},
		"npm workspaces": {
			own:     "package.json templates/package.json templates/a.test.js",
			samples: "examples/basic/package.json samples/package.json",
			texts:   map[string]string{"package.json": `{"files": ["samples"], "workspaces": ["./templates/", "examples/*"]}`},
		},
		"pnpm workspaces": {
			own:     "package.json templates/package.json",
			samples: "examples/package.json",
			texts:   map[string]string{"pnpm-workspace.yaml": "packages:\r\n  - '*' # all\r\n\r\n  - '!examples'\r\ncatalog:\r\n"},
		},
		"go.work": {
			own:     "go.mod templates/go.mod templates/a_test.go",
			samples: "examples/go.mod examples/a_test.go",
			texts:   map[string]string{"go.work": "use (\n\t.\n\t./templates\n\t// ./examples\n)\n"},
		},
		"cargo":  {own: "Cargo.toml fixtures/Cargo.toml", texts: map[string]string{"Cargo.toml": "[workspace]\nmembers = [\n  \"fixtures\",\n]\n"}},
		"gradle": {own: "build.gradle samples/build.gradle", texts: map[string]string{"settings.gradle": "include ':core', ':samples'\n"}},
		"folders of one package": {
			own:     "go.mod templates/a_test.go src/templates/a.js src/templates/a.test.js shop/fixtures/__init__.py shop/fixtures/tests/test_a.py",
			samples: "examples/test_demo.py cli/src/templates/app/a.test.js lib/templates/page.js",
		},
		"java": {
			own:     "src/test/java/com/example/SumTest.java app/src/main/kotlin/shop/templates/Page.kt",
			samples: "examples/basic/src/test/java/shop/SumTest.java src/test/resources/fixtures/src/test/java/A.java java/example/pom.xml",
		},
	} {
		own, samples := strings.Fields(c.own), strings.Fields(c.samples)
		layout := NewLayout(append(own, samples...), func(name string) string { return c.texts[name] })
		for _, file := range own {
			if !layout.IsOwn(file) {
				t.Errorf("%s: %s is taken for a sample", name, file)
			}
		}
		for _, file := range samples {
			if layout.IsOwn(file) || layout.HoldsTests(file) {
				t.Errorf("%s: %s is taken for the project's own", name, file)
			}
		}
	}
}
