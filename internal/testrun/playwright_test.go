package testrun

import (
	"fmt"
	"testing"
)

func TestPlaywrightIsFoundByItsSettings(t *testing.T) {
	for _, c := range []struct{ settings, scripts, want string }{
		{"playwright.config.ts", `"test": "vitest run"`, "[vitest:vitest run playwright:]"},
		{"playwright.config.ts", `"test": "playwright test"`, "[playwright:npm run test]"},
		{"playwright.config.ts", `"test": "vitest run && playwright test"`, "[vitest:vitest run playwright:]"},
		{"playwright.config.js", `"test:e2e": "vite build && playwright test", "test:e2e:ui": "playwright test --ui"`, "[playwright:npm run test:e2e]"},
		{"playwright.config.js", `"e2e": "playwright test --headed", "e2e:staging": "playwright test"`, "[playwright:]"},
		{"e2e/playwright.config.mjs", `"e2e": "playwright test -c e2e"`, "[playwright:npm run e2e]"},
		{"e2e/playwright.config.mjs", ``, "[playwright:playwright test --config 'e2e/playwright.config.mjs']"},
		{"playwright.e2e.config.ts", `"e2e": "playwright test --config=playwright.e2e.config.ts"`, "[playwright:npm run e2e]"},
		{"playwright.prod.config.ts", ``, "[]"},
		{"examples/shop/playwright.config.ts", ``, "[]"},
	} {
		var got []string
		for _, suite := range Detect(projectWith(map[string]string{"package.json": withScripts(c.scripts), c.settings: ""})) {
			command := suite.Command
			if !InBrowser(suite) {
				command = runnerOf(suite).usual
			}
			got = append(got, suite.Runner+":"+command)
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s with %s gives %s, want %s", c.settings, c.scripts, got, c.want)
		}
	}
}
