package service

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pear/internal/environment/address"
	"pear/internal/process"
	"pear/internal/text"
)

// rewrite finds the addresses in some files, and gives those on this machine the database "own" or the port 7.
func rewrite(t testing.TB, environ []string, files map[string]string, sharedNames ...string) *findings {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	for name, contents := range files {
		if err := os.WriteFile(filepath.Join(root, name), []byte(contents), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	f := readLayers(Request{Site: process.Command{Dir: root, Env: environ}}, nil)
	f.findAddresses(func(variable string) bool { return variable == "CACHE_REDIS_PORT" }, sharedNames)
	for _, u := range f.with(undecided) {
		switch {
		case holdsSchema(u.Address):
			u.UseDatabase("own")
		case u.HasPort() && len(u.Kind.Schemes) > 0:
			u.UseServer("7")
		}
	}
	return f
}

func (f *variablesFile) rewritten() string {
	return string(text.Splice(f.original, f.layer.Edits()...))
}

func TestAddressesInAFile(t *testing.T) {
	const same = "the same"
	for before, want := range map[string]string{
		"DATABASE_URL=postgres://app:pw@localhost:5432/shop?sslmode=disable": "DATABASE_URL=postgres://app:pw@localhost:5432/own?sslmode=disable",
		"\ufeffexport U = \"postgresql+psycopg://[::1]/shop\" # mine\r\nA=1": "\ufeffexport U = \"postgresql+psycopg://[::1]/own\" # mine\r\nA=1",
		"U='postgres://shop:p@ss/w#rd@127.0.0.1/shop'\r\n":                   "U='postgres://shop:p@ss/w#rd@127.0.0.1/own'\r\n",
		"A=1\rU=postgres://localhost/shop\rB=2":                              "A=1\rU=postgres://localhost/own\rB=2",
		"P=x\nU=postgres://app:${P}@localhost/shop":                          "P=x\nU=postgres://app:${P}@localhost/own",
		"DB_NAME=shop\nU=postgres://${H:-localhost}/${DB_NAME}":              "DB_NAME=own\nU=postgres://localhost/own",
		"U=postgres:///shop?host=/run/postgresql":                            "U=postgres:///own?host=/run/postgresql",
		"U=jdbc:mariadb://localhost/shop?user=a":                             "U=jdbc:mariadb://localhost/own?user=a",
		"DSN=app:pw@tcp(127.0.0.1:3306)/shop?parseTime=true":                 "DSN=app:pw@tcp(127.0.0.1:3306)/own?parseTime=true",
		`DSN="host=localhost user=app dbname=shop"`:                          `DSN="host=localhost user=app dbname=own"`,
		"C=Host=localhost;Database=shop;Username=app":                        "C=Host=localhost;Database=own;Username=app",
		"POSTGRES_SERVER=localhost\nPOSTGRES_DB=shop\nPOSTGRES_USER=shop":    "POSTGRES_SERVER=localhost\nPOSTGRES_DB=own\nPOSTGRES_USER=shop",
		"LD_DB_HOST=localhost\nLD_DB_DATABASE=shop":                          "LD_DB_HOST=localhost\nLD_DB_DATABASE=own",
		"APP_DB_HOST=localhost\nAPP_DB_NAME=shop":                            "APP_DB_HOST=localhost\nAPP_DB_NAME=own",
		"DB_HOST=localhost\nDB_NAME=shop\nDB_NAME_TEST=t\nTEST_DB_NAME=u":    "DB_HOST=localhost\nDB_NAME=own\nDB_NAME_TEST=own\nTEST_DB_NAME=own",
		"PGDATABASE=shop": "PGDATABASE=own",

		"CELERY_BROKER_URL=rediss://:pw@localhost:6379/2":     "CELERY_BROKER_URL=redis://:pw@127.0.0.1:7/2",
		"REDIS_HOST=localhost\nREDIS_PORT=6379\nREDIS_DB=1":   "REDIS_HOST=127.0.0.1\nREDIS_PORT=7\nREDIS_DB=1",
		"REDIS_ADDR=localhost:6379":                           "REDIS_ADDR=127.0.0.1:7",
		"CACHE_REDIS_HOST=localhost":                          "CACHE_REDIS_HOST=127.0.0.1\nCACHE_REDIS_PORT=7\n",
		"U=postgres://app:pw@db.example.com:5432/shop":        "U=postgres://app:withheld@NOWHERE:5432/withheld_by_pear",
		"U=postgres://localhost/shop?host=db.example.com":     "U=postgres://localhost/withheld_by_pear?host=NOWHERE",
		"U=mongodb://localhost:1,b.example.com:2/":            "U=mongodb://NOWHERE/",
		"U=amqps://mq.example.com/vhost":                      "U=amqps://NOWHERE/vhost",
		"ELASTICSEARCH_URL=https://es.example.com":            "ELASTICSEARCH_URL=https://NOWHERE",
		"KAFKA_BOOTSTRAP_SERVERS=a.example.com:9092":          "KAFKA_BOOTSTRAP_SERVERS=NOWHERE:9092",
		"DB_HOST=db\nDB_NAME=shop\nDB_PASSWORD=pw\nDB_X=pw":   "DB_HOST=NOWHERE\nDB_NAME=withheld_by_pear\nDB_PASSWORD=withheld\nDB_X=pw",
		"H=db.example.com\nREDIS_URL=redis://$H":              "H=db.example.com\nREDIS_URL=redis://NOWHERE",
		"SQS_QUEUE_URL=https://sqs.example.com/1/mail":        "SQS_QUEUE_URL=https://NOWHERE/1/mail",
		"DATABASE_URL=snowflake://shop.example.com":           "DATABASE_URL=snowflake://NOWHERE",
		"CACHE_URL=locmem://\nDATABASE_URL=sqlite://dev.db":   same,
		"SHARED=postgres://db.example.com/shop":               same,
		"DB_NAME=shop\nSHARED=mysql://localhost/${DB_NAME}":   same,
		"API_URL=https://api.example.com\nSMTP_HOST=mail":     same,
		"REDIS_COMMANDER_URL=http://tools.example.com":        same,
		"DB_CONNECTION=sqlite\nDB_HOST=db\nDB_DATABASE=shop":  same,
		"DB_NAME=data/shop.db\nDB_TABLE_NAME=users\nUSE_DB=1": same,
		"# U=postgres://localhost/shop":                       same,
		"KEY=\"a\nU=postgres://localhost/shop\n\"":            same,
	} {
		if want == same {
			want = before
		}
		file := rewrite(t, nil, map[string]string{".env": before}, "SHARED").files[0]
		got := file.rewritten()
		if want = strings.ReplaceAll(want, "NOWHERE", address.Nowhere); got != want {
			t.Errorf("%q\nbecame %q\n  want %q", before, got, want)
		}
		// An agent adds a line, and the user's addresses come back.
		edited := strings.TrimPrefix(got, "\ufeff") + "\nNEW=1"
		if back := string(text.Splice([]byte(edited), file.layer.Undo(edited)...)); strings.Join(strings.Fields(back), " ") != strings.Join(strings.Fields(strings.TrimPrefix(before, "\ufeff")+"\nNEW=1"), " ") {
			t.Errorf("%q came back as %q", before, back)
		}
	}
}

func TestAddressesAcrossLayers(t *testing.T) {
	for _, c := range []struct {
		name    string
		environ []string
		files   map[string]string
		want    string // the changed variables, and each address's server
	}{
		{"the environment", []string{"DATABASE_URL=mysql://localhost/shop"}, nil, "DATABASE_URL=mysql://localhost/own :3306"},
		{"libpq's host", []string{"PGHOST=db.example.com", "U=postgres:///shop"}, nil, "PGHOST=NOWHERE U=postgres://NOWHERE/withheld_by_pear db.example.com:5432 db.example.com:5432"},
		{"a file for tests", nil, map[string]string{".env": "DB_HOST=localhost\nDB_PORT=5433\nDB_NAME=a", ".env.test": "DB_NAME=b"}, "DB_NAME=own DB_NAME=own :5433 :5433"},
		{"a container's host, overridden", []string{"DB_HOST=localhost"}, map[string]string{".env": "DB_HOST=db\nDB_PORT=1\nDB_NAME=a", ".env.local": "DB_PORT=2"}, "DB_NAME=own :2 :2 :2"},
		{"a container's name", nil, map[string]string{".env": "POSTGRES_DB=a\nU=postgres://localhost:9/a"}, "POSTGRES_DB=own U=postgres://localhost:9/own :9 :9"},
		{"production's file", nil, map[string]string{".env.production": "U=redis://localhost"}, "U=redis://NOWHERE :6379"},
		{"a sample", nil, map[string]string{".env.example": "U=redis://localhost"}, ""},
	} {
		f := rewrite(t, c.environ, c.files)
		var got []string
		for _, layer := range f.layers() {
			got = append(got, layer.Changes()...)
		}
		for _, u := range f.uses {
			got = append(got, serverOf(u.Address))
		}
		if want := strings.ReplaceAll(c.want, "NOWHERE", address.Nowhere); strings.Join(got, " ") != want {
			t.Errorf("%s, in %v: got %q, want %q", c.name, slices.Sorted(maps.Keys(c.files)), got, want)
		}
	}
}

func FuzzVariables(f *testing.F) {
	f.Add("A=${B}\nB=${A}\nU=postgres://a:b@c/${A}?host=x&dbname=y\nDB_HOST='x'\nPGPORT: 1\nREDIS_HOST=\"\xff\"")
	f.Fuzz(func(t *testing.T, contents string) {
		found := rewrite(t, nil, map[string]string{".env": contents})
		file := found.files[0]
		if len(found.uses) == 0 && file.rewritten() != contents {
			t.Errorf("without an address, it became %q", file.rewritten())
		}
		file.layer.Undo(file.rewritten())
	})
}
