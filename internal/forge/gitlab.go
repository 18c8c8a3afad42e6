package forge

import (
	"context"
	"net/url"
	"os"
	"strings"
)

// isGitLab reports whether the address of a remote or a page is on GitLab. The host decides, and never a repository's name.
func isGitLab(ctx context.Context, address string) bool {
	if strings.Contains(address, "://") && strings.Contains(address, "/-/") { // Only GitLab's pages have that.
		return true
	}
	host := hostOf(address)
	if r := repositoryAt(ctx, address); r.named() {
		host = r.host // What an alias of ssh's stands for.
	}
	if host == "" || host == "github.com" {
		return false
	}
	configured := os.Getenv("GITLAB_HOST")
	return strings.Contains(host, "gitlab") || host == configured || host == hostOf(configured)
}

func hostOf(address string) string {
	parsed, err := url.Parse(asURL(address))
	if err != nil {
		return ""
	}
	return apiHost(parsed.Hostname())
}
