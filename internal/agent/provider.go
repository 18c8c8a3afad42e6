package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/fault"
)

// Provider is a company that gives out keys and logins. They go to it, to
// loopback, or to an address that the user gave, and nowhere else.
type Provider struct {
	Host     string
	Variable string // in which the user names another address for its key
}

// Anthropic returns the provider of the anthropic and claude agents.
func Anthropic() Provider { return Provider{"api.anthropic.com", "ANTHROPIC_BASE_URL"} }

// OpenAI returns the provider of the openai and codex agents.
func OpenAI() Provider { return Provider{"api.openai.com", "OPENAI_BASE_URL"} }

// Google returns the provider of the gemini agent.
func Google() Provider {
	return Provider{"generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL"}
}

// Check returns nil if the provider's key may go to an address. An empty address is the provider's own.
func (p Provider) Check(c config.Agent, address string) *Untrusted {
	if address == "" || isLoopback(address) {
		return nil
	}
	trusted := append(strings.Fields(c.TrustedURLs), "https://"+p.Host, os.Getenv(p.Variable))
	if slices.ContainsFunc(trusted, func(given string) bool { return covers(given, address) }) {
		return nil
	}
	return &Untrusted{Address: address, File: config.Path}
}

func isLoopback(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	return strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback()
}

// covers reports whether an address is the given one, or lies below it. The
// path counts, as a shared gateway tells its customers apart by their paths.
func covers(given, address string) bool {
	if given == address {
		return true
	}
	top, ok := plainAddress(strings.TrimSuffix(given, ","))
	if !ok {
		return false
	}
	below, ok := plainAddress(address)
	return ok && strings.HasPrefix(below+"/", strings.TrimSuffix(top, "/v1")+"/")
}

// plainAddress spells an address in one way, without its password and query.
// It refuses a path that a client and a server could read differently.
func plainAddress(address string) (string, bool) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || strings.Contains(u.Path, "..") {
		return "", false
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	host := strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
	return u.Scheme + "://" + host + strings.TrimSuffix(path.Clean("/"+u.Path), "/"), true
}

// Untrusted is an address that only a file of the repository gives.
type Untrusted struct{ Address, File string }

func (u *Untrusted) shown() string {
	plain, _ := plainAddress(u.Address)
	return cmp.Or(plain, u.Address)
}

// Why says why a program is not started.
func (u *Untrusted) Why(program string) string {
	return fmt.Sprintf("%s would send your key or saved login to %s, which only the repository's %s names", program, u.shown(), u.File)
}

// Hint says how the user allows the address.
func (u *Untrusted) Hint() string {
	return fmt.Sprintf("If you trust that address with your key, set trusted_urls = %q under [agent] in %s, or export it as PEAR_AGENT_TRUSTED_URLS.", u.shown(), config.UserPath())
}

// Refusal is the error for a program that finds its login by itself, and so cannot be sent there without it.
func (u *Untrusted) Refusal(program string) error {
	return fault.New(fault.Input, "%s", u.Why(program)).Hint("%s", u.Hint())
}

// WithoutKey returns an agent that says why it has no key, at its start and when
// its server asks for one. A team's own server often needs none.
func WithoutKey(a Agent, why *Untrusted) Agent { return keyless{a, why} }

type keyless struct {
	Agent
	why *Untrusted
}

func (k keyless) Describe() string {
	return k.Agent.Describe() + ", as only the repository names that address and agent.trusted_urls does not"
}

func (k keyless) Step(ctx context.Context, req Request) (Result, error) {
	result, err := k.Agent.Step(ctx, req)
	if failed, ok := errors.AsType[*Error](err); ok && failed.Failure == Unusable {
		failed.Hint = fmt.Sprintf("Pear sent no key to %s, as only the repository's %s names it. %s Otherwise: %s", k.why.shown(), k.why.File, k.why.Hint(), failed.Hint)
	}
	return result, err
}
