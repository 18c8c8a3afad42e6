package project

var prose = lazy(`(?i)\.(md|rst|adoc)$|(^|/)(licen[cs]e|notice|authors|codeowners|\.gitignore|\.mailmap)(\.txt)?$|^\.(github|circleci|vscode)/`)

// IsProse reports a file that is written for people or for a forge, unless it lies among templates, content or tests.
func IsProse(name string) bool {
	return prose().MatchString(name) && !IsTest(name) && !rendered().MatchString(name)
}

var rendered = lazy(`(^|/)(templates?|content|prompts?|locales?|assets|static|data)/`)
