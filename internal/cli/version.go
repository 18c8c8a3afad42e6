package cli

import (
	"cmp"
	"runtime/debug"
)

// release is set by the linker in a release build; see tools/package.
var release string

// version names this build: its release, or else what Go made of the checkout's tags and commit.
func version() string {
	built := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		built = info.Main.Version
	}
	return cmp.Or(release, built, "(devel)")
}
