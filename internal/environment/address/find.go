package address

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Find lists the addresses that some layers hold. Reads says whether the project's code
// names a variable: an address that lacks a part can then be given it.
func Find(layers []*Layer, kinds []*Kind, reads func(variable string) bool) (found []*Address) {
	for _, l := range layers {
		for _, v := range l.Variables {
			v.expand()
		}
	}
	f := finder{kinds, reads}
	for _, l := range layers {
		var prefixes []string
		for _, v := range l.Variables {
			if a := f.inValue(v); a != nil {
				found = append(found, a)
			} else if prefix := prefixOf(v); prefix != "" && !slices.Contains(prefixes, prefix) {
				prefixes = append(prefixes, prefix)
			}
		}
		for _, prefix := range prefixes {
			if a := f.inParts(l, prefix); a != nil {
				found = append(found, a)
			}
		}
	}
	for _, a := range found {
		a.complete(found)
	}
	return found
}

type finder struct {
	kinds []*Kind
	reads func(variable string) bool
}

func (f finder) byScheme(scheme string) *Kind {
	scheme, _, _ = strings.Cut(strings.ToLower(scheme), "+") // What follows names a driver.
	return f.first(func(k *Kind) bool { return slices.Contains(k.Schemes, scheme) })
}

// byWord finds the kind that a word in a name or a setting tells.
func (f finder) byWord(name string) *Kind {
	words := wordsOf(name)
	return f.first(func(k *Kind) bool {
		return slices.ContainsFunc(k.Words, func(word string) bool { return slices.Contains(words, word) })
	})
}

func (f finder) first(matches func(*Kind) bool) *Kind {
	if i := slices.IndexFunc(f.kinds, matches); i >= 0 {
		return f.kinds[i]
	}
	return nil
}

var wordPattern = regexp.MustCompile(`[A-Z0-9]+`)

func wordsOf(name string) []string { return wordPattern.FindAllString(strings.ToUpper(name), -1) }

var (
	asURL = regexp.MustCompile(`^(?:jdbc:|r2dbc:)?(?P<scheme>[A-Za-z][\w+.-]*)://` +
		`(?:(?P<user>[^:/?]*)(?::(?P<password>[^?]*|[^/@]*))?@)?(?P<host>[^/?;@]*)(?:/(?P<database>[^?;#]*))?(?P<options>[?;].*)?$`)
	// asDSN is how Go's driver for MySQL takes an address.
	asDSN   = regexp.MustCompile(`^(?:mysql://)?(?:(?P<user>[^:]*)(?::(?P<password>.*))?@)?(?:tcp|unix)\((?P<host>[^)]*)\)/(?P<database>[^?]*)`)
	setting = regexp.MustCompile(`(?i)(?:^|[?&;:\s])(host|hostaddr|server|data source|socket|unix_socket|port|user|username|user id|uid|password|pwd|dbname|database|initial catalog)=([^&;\s]*)`)
	// serviceURL matches the names of variables whose URL leads to the service itself, and not to a page about it.
	serviceURL = regexp.MustCompile(`(?i)([A-Z0-9]+)(?:_REST|_REST_API|_QUEUE)?_(?:URLS?|URI|HOSTS?|ENDPOINT|NODES?)$`)
	// anyService matches the names that tell a service, but not its kind.
	anyService = regexp.MustCompile(`(?i)(^|_)(DATABASE|DB|BROKER|QUEUE|CACHE)_UR[LI]$`)
)

// inValue reads an address that one variable holds whole.
func (f finder) inValue(v *Variable) *Address {
	a := &Address{Layer: v.Layer}
	var parts map[string]part
	switch {
	case asDSN.MatchString(v.Value):
		parts, a.Kind = match(asDSN, v), f.byScheme("mysql")
	case asURL.MatchString(v.Value):
		parts = match(asURL, v)
		if a.Kind = f.kindOfURL(v.Name, parts["scheme"].String(), parts["host"].String()); a.Kind == nil {
			return nil
		}
		if options := parts["options"]; options.in != nil {
			readSettings(parts, options)
		}
	default:
		parts = map[string]part{}
		readSettings(parts, whole(v))
		if parts["database"].in == nil || len(parts) == 1 && !strings.HasPrefix(v.Value, "dbname=") {
			return nil
		}
		scheme, _, _ := strings.Cut(v.Value, ":")
		a.Kind = cmp.Or(f.byScheme(scheme), f.byWord(v.Name))
	}
	a.scheme, a.host, a.port = parts["scheme"], parts["host"], parts["port"]
	a.user, a.password, a.database = parts["user"], parts["password"], parts["database"]
	a.read(a.host, a.port, a.user, a.password)
	a.borrowLogin(v)
	return a
}

// kindOfURL returns nil for a URL that is no service's. One that is told only by its variable's name
// gets a kind of its own, since Pear can replace no service that is reached in such a way.
func (f finder) kindOfURL(variable, scheme, host string) *Kind {
	if kind := f.byScheme(scheme); kind != nil {
		return kind
	}
	if strings.Contains(scheme, "sqlite") || scheme == "file" {
		return nil
	}
	if name := serviceURL.FindStringSubmatch(variable); name != nil && f.byWord(name[1]) != nil {
		return &Kind{Name: f.byWord(name[1]).Name, Named: scheme == "unix"} // The path of a socket is withheld as a name is.
	}
	host, _, _ = strings.Cut(host, ":")
	if anyService.MatchString(variable) && strings.Contains(host, ".") && !IsLocal(host) {
		return &Kind{Name: "service"}
	}
	return nil
}

// match returns the named groups of a pattern that a value matches.
func match(pattern *regexp.Regexp, v *Variable) map[string]part {
	parts := map[string]part{}
	at := pattern.FindStringSubmatchIndex(v.Value)
	for i, name := range pattern.SubexpNames() {
		if name != "" && at[2*i] >= 0 {
			parts[name] = part{in: v, start: at[2*i], end: at[2*i+1], escaped: pattern == asURL}
		}
	}
	return parts
}

var settingNames = map[string]string{
	"hostaddr": "host", "server": "host", "data source": "host", "socket": "host", "unix_socket": "host",
	"username": "user", "user id": "user", "uid": "user", "pwd": "password", "dbname": "database", "initial catalog": "database",
}

// readSettings adds the parts that a list such as "host=db dbname=shop" gives.
func readSettings(parts map[string]part, list part) {
	contents := list.in.Value[list.start:list.end]
	for _, at := range setting.FindAllStringSubmatchIndex(contents, -1) {
		name := strings.ToLower(contents[at[2]:at[3]])
		start, end := at[4], at[5]
		if end-start >= 2 && contents[start] == '\'' && contents[end-1] == '\'' {
			start, end = start+1, end-1
		}
		parts[cmp.Or(settingNames[name], name)] = part{in: list.in, start: list.start + start, end: list.start + end, escaped: list.escaped}
	}
}

// borrowLogin takes the user and the password from the variables beside a URL, as Spring has them.
func (a *Address) borrowLogin(v *Variable) {
	prefix := v.Name[:strings.LastIndex(v.Name, "_")+1]
	if a.User != "" || prefix == "" {
		return
	}
	a.User = whole(a.Layer.role(prefix, userEndings)).String()
	a.Password = cmp.Or(a.Password, whole(a.Layer.role(prefix, passwordEndings)).String())
}

// complete adds what an address leaves to the others, or to its driver.
func (a *Address) complete(all []*Address) {
	for _, other := range all {
		if a.takesServerFrom(other) {
			a.Host, a.Port, a.Kind = other.Host, cmp.Or(a.Port, other.Port), cmp.Or(a.Kind, other.Kind)
			a.User, a.Password = cmp.Or(a.User, other.User), cmp.Or(a.Password, other.Password)
			break
		}
	}
	if a.Kind == nil || !slices.Contains(a.Kind.Words, "PG") {
		return
	}
	libpq := func(name string) string { return whole(a.Layer.lookUp(name)).String() }
	a.Host, a.Port = cmp.Or(a.Host, libpq("PGHOST")), cmp.Or(a.Port, libpq("PGPORT"))
	a.User, a.Password = cmp.Or(a.User, libpq("PGUSER")), cmp.Or(a.Password, libpq("PGPASSWORD"))
}

// takesServerFrom reports whether an address only names a database, such as
// the POSTGRES_DB that a container is given, which another address leads to.
func (a *Address) takesServerFrom(other *Address) bool {
	if a.host.in != nil || other.host.in == nil || a.Database != other.Database {
		return false
	}
	return a.Kind == nil || a.Kind == other.Kind
}
