package database

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A template is a database as one set of migrations leaves it. Templates alone outlive their owner.

const (
	// KeptTemplates is how many are kept for each of the user's databases: enough for a base, a head and one more.
	KeptTemplates = 3
	// TemplateLife is how long one that is not used is kept.
	TemplateLife = 7 * 24 * time.Hour
)

var templateName = regexp.MustCompile(`^pear_template_[0-9a-f]{8}_[0-9a-f]{16}$`)

// family is the start of the names of the database's templates.
func (d *Database) family() string {
	return "pear_template_" + digest(8, d.server.login.User, d.Original) + "_"
}

func (d *Database) template(key string) string { return d.family() + digest(16, key) }

// stamps returns Pear's databases, with the time at which each template was last used.
func (s *Server) stamps() map[string]time.Time {
	ctx, cancel := uninterrupted()
	defer cancel()
	stamps, _ := s.connection.list(ctx) // Without the list there is no template.
	return stamps
}

// Restore makes the database anew from the template for a key, and reports whether there is one.
func (d *Database) Restore(key string) bool {
	name := d.template(key)
	if d.server.stamps()[name].IsZero() || d.cloneOf(name) != nil {
		return false
	}
	if d.server.stamps()[name].IsZero() { // Another Pear began to drop it meanwhile.
		return false
	}
	ctx, cancel := uninterrupted()
	defer cancel()
	return d.server.connection.stamp(ctx, name) == nil
}

// Save keeps the database as the template for a key. Without a template only time is lost, so it has no error.
func (d *Database) Save(key string) {
	ctx, cancel := uninterrupted()
	defer cancel()
	c, name := d.server.connection, d.template(key)
	if taken, _ := c.lock(ctx, name); !taken { // Another is saving the same.
		return
	}
	if d.server.stamps()[name].IsZero() && c.drop(ctx, name) == nil && c.clone(ctx, d.Name, name) == nil {
		_ = c.stamp(ctx, name) // One without a stamp is never used, and is dropped below.
	}
	_ = c.unlock(ctx, name) // At the latest, it ends with the connection.
	d.dropOldTemplates()
}

func (d *Database) dropOldTemplates() {
	stamps := d.server.stamps()
	latest := slices.SortedFunc(maps.Keys(stamps), func(a, b string) int { return stamps[b].Compare(stamps[a]) })
	latest = slices.DeleteFunc(latest, func(name string) bool { return !strings.HasPrefix(name, d.family()) })
	surplus := latest[min(len(latest), KeptTemplates):]
	d.server.dropTemplates(func(name string) bool {
		used, known := stamps[name]
		return known && time.Since(used) > TemplateLife || slices.Contains(surplus, name)
	})
}

// DropTemplates drops every template that the server's user may, and returns their names.
func (s *Server) DropTemplates() []string {
	return s.dropTemplates(func(string) bool { return true })
}

func (s *Server) dropTemplates(matches func(name string) bool) []string {
	return s.dropAll(func(name string) bool { return templateName.MatchString(name) && matches(name) && s.isFree(name) })
}
