package forge

import (
	"strings"
	"testing"
)

func TestLongLivedNames(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "main master trunk develop Develop dev staging production release release/2.1 release-2.1 releases/v2 stable/2024 7-1-stable 2.x v1.4",
		false: "fix-develop feature/release main-menu developer-docs dev/ann/fix 142 142-totals pear/k3f9",
	} {
		for name := range strings.FieldsSeq(names) {
			if hasLongLivedName(name) != want {
				t.Errorf("%s: long-lived is not %v", name, want)
			}
		}
	}
}

func TestAddressesNameTheirRepository(t *testing.T) {
	for address, want := range map[string]string{
		"https://github.com/acme/calc":                "github.com/acme/calc",
		"https://ann:word@git.example/acme/calc.git/": "git.example/acme/calc",
		"git@github.com:acme/calc.js.git":             "github.com/acme/calc.js",
		"work:/acme/calc":                             "work/acme/calc",
		"ssh://git@ssh.github.com:443/acme/calc.git":  "github.com/acme/calc",
		"https://gitlab.example/group/sub/calc":       "//",
		"/srv/calc.git":                               "//",
		"file:///srv/calc.git":                        "//",
		"../calc":                                     "//",
	} {
		if r, _ := parseAddress(address); r.host+"/"+r.fullName() != want {
			t.Errorf("%s names %s/%s, want %s", address, r.host, r.fullName(), want)
		}
	}
}
