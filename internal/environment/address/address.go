// Package address finds the addresses of databases, caches and queues in variables,
// and rewrites them. It does no I/O.
package address

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"

	"pear/internal/text"
)

// Nowhere stands for the host of an address that is withheld. No such host can exist. Without a value,
// settings would fail to load, or fall back on a default that is likely to be the user's own server.
const Nowhere = "withheld-by-pear.invalid"

// Kind says how the addresses of one kind of service look.
type Kind struct {
	Name    string
	Schemes []string // of its URLs
	Words   []string // in the names of its variables
	Port    string
	// Named says that a server holds databases which are told apart by name.
	Named bool
}

// Address is one way to a service, in one layer.
type Address struct {
	Kind  *Kind // nil for a database of a kind that nothing tells
	Layer *Layer

	Host, Port, User, Password, Database string

	host, port, user, password, database part
	scheme                               part
	prefix                               string // of the variables, if the address is in parts
}

// part is a span of a variable's value. The zero value is a part that the address lacks.
type part struct {
	in         *Variable
	start, end int
	escaped    bool // as in a URL
}

func whole(v *Variable) part {
	if v == nil {
		return part{}
	}
	return part{in: v, end: len(v.Value)}
}

func (p part) String() string {
	if p.in == nil {
		return ""
	}
	value := p.in.Value[p.start:p.end]
	if plain, err := url.PathUnescape(value); err == nil && p.escaped {
		return plain
	}
	return value
}

func (p part) set(value string) {
	if p.in != nil {
		p.in.edit(text.Edit{Start: p.start, End: p.end, With: value})
	}
}

// setOwn changes a part, unless it is from a layer below, whose own address may be in order.
func (a *Address) setOwn(p part, value string) {
	if p.in != nil && p.in.Layer == a.Layer {
		p.set(value)
	}
}

// read fills in the exported fields from the parts that are in force.
func (a *Address) read(host, port, user, password part) {
	a.Host, a.Port = host.String(), port.String()
	if host, port, err := net.SplitHostPort(a.Host); err == nil && !strings.Contains(a.Host, ",") {
		a.Host, a.Port = host, cmp.Or(a.Port, port)
	}
	a.Host = strings.Trim(a.Host, "[]")
	a.User, a.Password, a.Database = user.String(), password.String(), a.database.String()
}

// Variables lists the variables that say where the service is, the most telling first.
func (a *Address) Variables() (variables []*Variable) {
	for _, p := range []part{a.host, a.database, a.port} {
		if p.in != nil && !slices.Contains(variables, p.in) {
			variables = append(variables, p.in)
		}
	}
	return variables
}

// Name is the variable by which a person knows the address.
func (a *Address) Name() string { return a.Variables()[0].Name }

// DatabaseVariable is the variable that names the database, or "".
func (a *Address) DatabaseVariable() string {
	if a.database.in == nil {
		return ""
	}
	return a.database.in.Name
}

// Environ returns the address's variables with their new values, as os.Environ would.
func (a *Address) Environ() (environ []string) {
	variables := a.Variables()
	for _, p := range []part{a.user, a.password} {
		if p.in != nil && !slices.Contains(variables, p.in) {
			variables = append(variables, p.in)
		}
	}
	for _, v := range variables {
		if !v.Overridden() {
			environ = append(environ, v.Name+"="+v.New())
		}
	}
	return environ
}

// Local reports whether the service is on this machine. It asks no name server.
func (a *Address) Local() bool { return IsLocal(a.Host) }

// IsLocal reports whether a host, or the path of a socket, is on this machine.
func IsLocal(host string) bool {
	if ip := net.ParseIP(host); ip != nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	if strings.Contains(host, ",") {
		return false
	}
	host = strings.ToLower(host)
	return host == "" || host[0] == '/' || host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// Withhold makes the address lead nowhere.
func (a *Address) Withhold() {
	nowhere := Nowhere
	if _, port, err := net.SplitHostPort(a.host.String()); err == nil && !strings.Contains(port, ",") {
		nowhere += ":" + port
	}
	a.setOwn(a.host, nowhere)
	if a.Database != "" && (a.Kind == nil || a.Kind.Named) {
		a.setOwn(a.database, "withheld_by_pear")
	}
	if a.Password != "" && !a.Local() {
		a.setOwn(a.password, "withheld")
	}
}

// InParts reports whether the address is spread over variables, such as DB_HOST and DB_NAME.
func (a *Address) InParts() bool { return a.prefix != "" }

// HasDatabase reports whether UseDatabase can take effect.
func (a *Address) HasDatabase() bool { return a.database.in != nil }

// UseDatabase points the address at another database on its server.
func (a *Address) UseDatabase(name string) { a.database.set(name) }

// HasPort reports whether UseServer can take effect.
func (a *Address) HasPort() bool { return !a.InParts() || a.port.in != nil || a.Port != "" }

// UseServer points the address at a port of this machine, on which there is no TLS.
func (a *Address) UseServer(port string) {
	const loopback = "127.0.0.1"
	a.scheme.set(a.Kind.Schemes[0])
	a.port.set(port)
	if a.port.in != nil && !strings.Contains(a.host.String(), ":") {
		a.host.set(loopback)
		return
	}
	a.host.set(net.JoinHostPort(loopback, port))
}
