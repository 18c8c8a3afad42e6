package text

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestRedact(t *testing.T) {
	for _, c := range []struct{ variable, said, want string }{
		{"MY_API_KEY=hunter2hunter2", "use hunter2hunter2.", "use [redacted]."},
		{"", "sk-ant-0123456789abcdefgh", "[redacted]"},
		{"DB_PASS=Tr0ub4dor", "with Tr0ub4dor", "with [redacted]"},
		{"MYSQL_PWD=Tr0ub4dor", "with Tr0ub4dor", "with [redacted]"},
		{"DATABASE_URL=postgres://app:Tr0ub4dor@db/app", "postgres://app:Tr0ub4dor@db/app", "postgres://app:[redacted]@db/app"},
		{"REDIS_URL=redis://:p%40ss-w0rd@db", "p@ss-w0rd, p%40ss-w0rd", "[redacted], [redacted]"},
		{"DSN=app:Tr0ub4dor@tcp(db)/app", "Tr0ub4dor", "[redacted]"},
		{"CONNECTION=Server=db;Password=Tr0ub4dor;", "Tr0ub4dor", "[redacted]"},
		{"SLACK_WEBHOOK_URL=https://chat.example.com/T0/xyz", "https://chat.example.com/T0/xyz", "[redacted]"},

		// A password that is a word is blanked only where it is set.
		{"DB_PASSWORD=orange", "DB_PASSWORD=orange, an orange", "DB_PASSWORD=[redacted], an orange"},
		{"DATABASE_URL=mysql://app:orange@db", "mysql://app:orange@db, an orange", "mysql://app:[redacted]@db, an orange"},

		// These are no secrets.
		{"DATABASE_URL=postgres://postgres:postgres@db", "postgres://postgres:postgres@db", "postgres://postgres:postgres@db"},
		{"ADMIN_PASSWORD=password123", "password123", "password123"},
		{"USE_TOKEN=true", "true", "true"},
		{"PWD=/no/such/folder/at/all", "/no/such/folder/at/all", "/no/such/folder/at/all"},
		{"PASSWORD_RESET_URL=https://example.com/reset", "https://example.com/reset", "https://example.com/reset"},
		{"BYPASS_CACHE=every-request-1", "every-request-1", "every-request-1"},
		{"API_URL=http://localhost:8080/@me", "http://localhost:8080/@me", "http://localhost:8080/@me"},
	} {
		if got := NewRedactor([]string{c.variable}).Redact(c.said); got != c.want {
			t.Errorf("with %s, %q became %q, want %q", c.variable, c.said, got, c.want)
		}
	}
}

func TestASecretIsBlankedHoweverItWasCutOrQuoted(t *testing.T) {
	const secret = `0123456789"<&>\abcdefghijklmnop`
	keys := NewRedactor([]string{"SHOP_SECRET=" + secret})
	quoted, _ := json.Marshal("it is " + secret)
	for _, said := range []string{string(quoted), Line("it is "+secret, 16), Clip(secret+strings.Repeat("-", 99)+secret, 20)} {
		if got := keys.Redact(said); strings.Contains(got, "012345") || strings.Contains(got, "klmnop") {
			t.Errorf("%q became %q", said, got)
		}
	}
	if got := keys.Redact(string(quoted)); !json.Valid([]byte(got)) {
		t.Errorf("%s is not JSON", got)
	}
}
