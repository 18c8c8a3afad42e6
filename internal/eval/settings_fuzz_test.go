package eval

import (
	"cmp"
	"path/filepath"
	"testing"
)

func FuzzShard(f *testing.F) {
	f.Add([]byte(" 2 / 3"))
	f.Fuzz(func(t *testing.T, typed []byte) {
		var shard, again Shard
		if shard.UnmarshalText(typed) != nil {
			return
		}
		written, _ := shard.MarshalText()
		if again.UnmarshalText(written) != nil || again != shard || shard.Index < 1 || shard.Index > shard.Count {
			t.Errorf("%q is %+v, and is written %q", typed, shard, written)
		}
	})
}

func FuzzSettings(f *testing.F) {
	f.Add("plan_first = true\nunlock = ['a']\n[[tests.suite]]\nrunner = 'go'\ndir = 'a/../b'")
	f.Fuzz(func(t *testing.T, source string) {
		var s settings
		if s.parse(source) != nil {
			return
		}
		for _, suite := range s.Tests.Suites {
			if !filepath.IsLocal(cmp.Or(suite.Dir, ".")) {
				t.Errorf("a suite runs in %q", suite.Dir)
			}
		}
	})
}
