package agent

import (
	"net/url"

	"pear/internal/fault"
)

// CheckURL refuses a base URL that no request could reach. An empty one is fine.
func CheckURL(baseURL string) error {
	if u, err := url.Parse(baseURL); baseURL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return fault.New(fault.Input, "the agent's base_url %q is not a web address", baseURL).Hint("Write it in full, such as http://localhost:8080/v1.")
	}
	return nil
}

// Host names a base URL's server, without the credentials that a URL can hold.
func Host(baseURL string) string {
	if u, err := url.Parse(baseURL); err == nil {
		return u.Host
	}
	return ""
}
