package text

import (
	"net/url"
	"os"
	"regexp"
	"strings"
	"unicode"
)

// This file says which variables hold secrets.

var (
	passwordName = regexp.MustCompile(`(?i)PASS(WOR?D|PHRASE)|(^|_)PASS(_|$)|_PWD?$`)
	keyName      = regexp.MustCompile(`(?i)API_?KEY|ACCESS_?KEY$|_KEY(_BASE)?$|TOKEN$|SECRET|CREDENTIALS?$|_(AUTH|SALT|PAT)$|WEBHOOK`)
	// aboutSecret matches the names of settings that only describe one, such as PASSWORD_RESET_URL.
	aboutSecret = regexp.MustCompile(`(?i)_(FILE|PATH|DIR|NAME|TYPE|MODE|HEADER|LENGTH|TIMEOUT|EXPIRY|ENABLED|ALGORITHM|COMMAND)$|^(NEXT_PUBLIC|EXPO_PUBLIC)_`)

	// These find a password within a value: in an address, and in a list such as "host=db password=…".
	inAddress = regexp.MustCompile(`(?:://|^)[^\s:/@]*(:)([^\s/]\S*)(@)[^\s@]+`)
	inList    = regexp.MustCompile(`(?i)\b((?:password|pwd|secret|token|api_?key|accountkey)=)([^\s;&]+)()`)
	afterPort = regexp.MustCompile(`^\d+/`) // the path of an address may hold an @ too

	// placeholder matches what people use in development, and is no secret.
	placeholder = regexp.MustCompile(`(?i)^((my|super|dev|test|local|db)[_-]?)?` +
		`(postgres|mysql|redis|mongo|root|admin|guest|user|app|dev|development|test|testing|local|example|dummy|pass|password|secret|secretpassword|change[_-]?(me|this|it)|true|false|null|none)?` +
		`[_-]?(12?3?4?5?6?7?8?9?|0)?!?$`)
)

const (
	shortestKey      = 12 // a shorter value under a key's name is a setting, such as CACHE_KEY=users
	shortestPassword = 8  // a shorter one may be an ordinary word or number
)

// secret is a secret value, with what stands around it where it is set.
type secret struct{ before, value, after string }

// isWord reports whether a password could also turn up in a text by chance.
func (s secret) isWord() bool {
	if len(s.value) >= shortestKey {
		return false
	}
	lettersOnly := !strings.ContainsFunc(s.value, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' && r != '-' })
	return len(s.value) < shortestPassword || lettersOnly
}

// secretsOf returns the secrets in a variable, given as NAME=value.
func secretsOf(variable string) (secrets []secret) {
	name, value, _ := strings.Cut(variable, "=")
	add := func(s secret) {
		if !placeholder.MatchString(s.value) && !strings.HasPrefix(s.value, "${") {
			secrets = append(secrets, s)
		}
	}
	if isSecret(name, value) {
		add(secret{name + "=", value, ""})
	}
	for _, pattern := range []*regexp.Regexp{inAddress, inList} {
		for _, match := range pattern.FindAllStringSubmatch(value, -1) {
			if afterPort.MatchString(match[2]) {
				continue
			}
			add(secret{match[1], match[2], match[3]})
			if plain, err := url.PathUnescape(match[2]); err == nil && plain != match[2] {
				add(secret{match[1], plain, match[3]})
			}
		}
	}
	return secrets
}

// isSecret reports whether a variable's whole value is one.
func isSecret(name, value string) bool {
	if aboutSecret.MatchString(name) {
		return false
	}
	if _, missing := os.Lstat(value); missing == nil && strings.HasPrefix(value, "/") {
		return false // It says where the secret is kept.
	}
	if strings.Contains(value, "://") {
		local := strings.Contains(value, "://localhost") || strings.Contains(value, "://127.0.0.1")
		return strings.Contains(strings.ToUpper(name), "WEBHOOK") && !local
	}
	return passwordName.MatchString(name) || keyName.MatchString(name) && len(value) >= shortestKey
}
