package claude

import (
	"strings"
	"testing"
)

func TestWhatAPatternMatchesWithinATree(t *testing.T) {
	for pattern, want := range map[string]string{
		"/users/me/app/secrets/**":     "secrets/**",
		"/users/me/app/secrets/":       "secrets",
		"/Users/Me/app/.env":           ".env",
		"/users/me/app":                "**",
		"/users":                       "**",
		"/users/*/a?p/*.pem":           "*.pem",
		"/users/**/app/.env":           "**/app/.env .env",
		"/**/.env":                     "**/.env",
		"/users/me/.claude/../app/key": "key",
		"/users/me/application/.env":   "",
		"/users/me/[!a]pp/.env":        "",
		"/users/me/*.pem":              "",
	} {
		if got := strings.Join(within(pattern, []string{"/users/me/app"}), " "); got != want {
			t.Errorf("%s gives %q, want %q", pattern, got, want)
		}
	}
}
