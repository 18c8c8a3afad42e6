package testrun

import (
	"fmt"
	"maps"
	"slices"
	"testing"
)

func projectWith(files map[string]string) Project {
	return Project{Files: slices.Sorted(maps.Keys(files)), Read: func(name string) []byte { return []byte(files[name]) }}
}

func withScripts(scripts string) string { return `{"scripts": {` + scripts + `}}` }

func TestAPackagesOwnTypeCheckIsACheck(t *testing.T) {
	for scripts, want := range map[string]string{
		`"typecheck": "tsc --noEmit", "build": "vite build"`:          "[npm run typecheck]",
		`"type-check": "vue-tsc --build"`:                             "[npm run type-check]",
		`"check": "svelte-kit sync && svelte-check"`:                  "[npm run check]",
		`"check": "biome check", "types": "supabase gen types"`:       "[]",
		`"typecheck": "tsc --watch"`:                                  "[]",
		`"build": "tsc -b && vite build && ./deploy"`:                 "[tsc -b && vite build]",
		`"build": "vite build --mode web"`:                            "[vite build --mode web]",
		`"build": "prisma migrate deploy && vite build"`:              "[vite build]",
		`"build": "prisma migrate deploy && next build"`:              "[tsc --noEmit --incremental false]",
		`"build": "astro check && astro build"`:                       "[astro check]",
		`"build": "tsc"`:                                              "[tsc]",
		`"build": "./publish"`:                                        "[]",
		`"typecheck": "tsc --noEmit", "test": "tsc --noEmit && jest"`: "[npm test]",
	} {
		p := projectWith(map[string]string{"package.json": withScripts(scripts), "tsconfig.json": "{}"})
		if got := fmt.Sprint(DetectChecks(p)); got != want {
			t.Errorf("%s gives %s, want %s", scripts, got, want)
		}
	}
}

func TestAWorkspacesTypeCheckStandsForItsPackages(t *testing.T) {
	for root, want := range map[string]string{`"typecheck": "turbo typecheck"`: "[npm run typecheck]", ``: "[cd web && npm run typecheck]"} {
		p := projectWith(map[string]string{"package.json": withScripts(root), "web/package.json": withScripts(`"typecheck": "tsc"`)})
		if got := fmt.Sprint(DetectChecks(p)); got != want {
			t.Errorf("%s gives %s, want %s", root, got, want)
		}
	}
}
