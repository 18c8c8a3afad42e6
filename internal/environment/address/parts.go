package address

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// This file is about addresses that are spread over variables with one prefix, such as POSTGRES_HOST and POSTGRES_DB.

var (
	hostEndings     = []string{"HOST", "HOSTNAME", "SERVER", "ADDR", "ADDRESS", "HOSTS", "SERVERS", "BROKER", "BROKERS", "SOCKET"}
	portEndings     = []string{"PORT", "TCP_PORT"}
	userEndings     = []string{"USER", "USERNAME"}
	passwordEndings = []string{"PASSWORD", "PASS", "PWD", "PASSWD"}
	engineEndings   = []string{"ENGINE", "CONNECTION", "DIALECT", "DRIVER", "CLIENT", "TYPE", "ADAPTER", "VENDOR"}
	databaseEndings = []string{"DATABASE", "DBNAME", "DB", "NAME", "DB_NAME", "DATABASE_NAME"}

	// anyDatabase are the words for a database of any kind.
	anyDatabase = []string{"DB", "DATABASE", "SQL", "RDS"}
	// partName splits a name into its prefix, its ending, and a mark for tests, as in DB_NAME_TEST.
	partName = regexp.MustCompile(`^(PG|\w+?_)(` + strings.Join(slices.Concat(hostEndings, portEndings, databaseEndings), "|") + `)(_TEST)?$`)
	isFile   = regexp.MustCompile(`[./:]`)
	isFlag   = regexp.MustCompile(`(?i)^(true|false|yes|no|on|off|null|none|\d+)$`)
)

// prefixOf returns the prefix of a variable that may say where a service is, or "".
// A mark for tests that follows the ending comes after a space.
func prefixOf(v *Variable) string {
	groups := partName.FindStringSubmatch(v.Name)
	if groups == nil || v.Value == "" {
		return ""
	}
	prefix := groups[1]
	if ending, found := strings.CutSuffix(groups[2], "_NAME"); found && v.Layer.role(prefix, hostEndings) == nil {
		prefix += ending + "_" // APP_DB_NAME goes with APP_DB_HOST.
	}
	return strings.TrimSpace(prefix + " " + groups[3])
}

// role finds the variable with a prefix and one of some endings.
func (l *Layer) role(prefix string, endings []string) *Variable {
	prefix, mark, _ := strings.Cut(prefix, " ")
	for _, layer := range append([]*Layer{l}, l.Below...) {
		for _, ending := range endings {
			if v := layer.Own(prefix + ending + mark); v != nil && v.Value != "" {
				return v
			}
		}
	}
	return nil
}

// inParts reads the address whose variables have a prefix. One for tests may leave all but the database to the usual one.
func (f finder) inParts(l *Layer, prefix string) *Address {
	usual := strings.NewReplacer(" _TEST", "", "TESTING_", "", "TEST_", "").Replace(prefix)
	role := func(endings []string) part { return whole(cmp.Or(l.role(prefix, endings), l.role(usual, endings))) }
	a := &Address{Layer: l, prefix: prefix, host: role(hostEndings), port: role(portEndings), password: role(passwordEndings)}
	a.database = whole(l.role(prefix, databaseEndings))
	if strings.Contains(a.host.String(), "://") { // That is an address by itself, or none.
		return nil
	}
	if !f.tellKind(a, role(engineEndings).String()) {
		return nil
	}
	if a.Kind != nil && !a.Kind.Named || isFile.MatchString(a.database.String()) || isFlag.MatchString(a.database.String()) {
		a.database = part{}
	}
	if !f.locates(a) {
		return nil
	}
	a.user = role(userEndings)
	a.read(a.host.inForce(), a.port.inForce(), a.user.inForce(), a.password.inForce())
	f.addMissingPart(a)
	return a
}

// inForce returns the variable that a program gets in place of a part, such as that of the environment.
func (p part) inForce() part {
	if p.in == nil {
		return p
	}
	for _, layer := range p.in.Layer.Above {
		if v := layer.Own(p.in.Name); v != nil && v.Value != "" {
			return whole(v)
		}
	}
	return p
}

// tellKind finds an address's kind, and reports whether it is of a service at all.
func (f finder) tellKind(a *Address, engine string) bool {
	if a.Kind = f.byWord(a.prefix); a.Kind != nil {
		return true
	}
	words := wordsOf(a.prefix)
	if !slices.ContainsFunc(anyDatabase, func(word string) bool { return slices.Contains(words, word) }) {
		return false
	}
	if strings.Contains(strings.ToLower(engine), "sqlite") {
		return false
	}
	byPort := f.first(func(k *Kind) bool { return k.Port != "" && k.Port == a.port.String() })
	a.Kind = cmp.Or(f.byScheme(engine), f.byWord(engine), byPort)
	return true
}

// locates reports whether an address's parts say enough to lead somewhere.
func (f finder) locates(a *Address) bool {
	if a.host.in != nil {
		return !isFlag.MatchString(a.host.String())
	}
	if a.database.in != nil {
		return f.namesService(a.prefix)
	}
	return a.port.in != nil && a.Kind != nil && !a.Kind.Named && f.namesService(a.prefix)
}

// namesService reports whether a prefix ends in the word for a service, unlike that of DB_TABLE_NAME.
func (f finder) namesService(prefix string) bool {
	words := slices.DeleteFunc(wordsOf(prefix), func(word string) bool { return word == "TEST" })
	last := words[len(words)-1]
	return slices.Contains(anyDatabase, last) || f.byWord(last) != nil
}

// addMissingPart gives an address the variable that Pear has to set, if the code reads one.
func (f finder) addMissingPart(a *Address) {
	if !a.Local() || a.host.in == nil || a.host.in.Layer != a.Layer {
		return
	}
	missing, endings := &a.database, databaseEndings
	if a.Kind != nil && !a.Kind.Named {
		missing, endings = &a.port, portEndings
	}
	if missing.in != nil || missing == &a.port && a.Port != "" {
		return
	}
	prefix, mark, _ := strings.Cut(a.prefix, " ")
	for _, ending := range endings {
		if name := prefix + ending + mark; a.Layer.lookUp(name) == nil && f.reads(name) {
			*missing = whole(a.Layer.Own(name))
			if missing.in == nil {
				*missing = whole(a.Layer.add(name))
			}
			return
		}
	}
}
