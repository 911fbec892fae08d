package feature

import (
	"regexp"
	"slices"
	"strings"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/subject"
)

// noteStoredSecrets runs at the end of every feature, so that `secrets` can judge the files of all.
// It returns the files that could not be searched.
func noteStoredSecrets(b *drive.Driver) (unread []string) {
	traces, unread := b.SearchDisk(b.Secrets)
	traces = slices.DeleteFunc(traces, func(t drive.Trace) bool { return isCredentialStore(t, b.Paths.Home, b.Connector.Slug) })
	if len(traces) > 0 {
		b.KeepStoredLeaks("secrets-in-files.json", traces)
	}
	return unread
}

var (
	storeName = regexp.MustCompile(`(?i)config|credential|creds|token|auth|secret|session|cookie|key`)
	logName   = regexp.MustCompile(`(?i)(^|[/._-])(logs?|jsonl|journal|history|debug|trace)($|[/._-])`)
)

// isCredentialStore goes by mode and name: a log or a response cache is none, however private.
func isCredentialStore(t drive.Trace, homes, slug string) bool {
	below, inHome := strings.CutPrefix(t.Path, homes+"/")
	_, below, _ = strings.Cut(below, "/") // the session's name
	// A vendor's name may hold any of the words.
	below = strings.ReplaceAll(below, slug, "")
	return inHome && t.Mode.Perm()&0o077 == 0 && storeName.MatchString(below) && !logName.MatchString(below)
}

var accountVariable = regexp.MustCompile(`(?i)_(CLIENT_ID|TENANT_ID|USER|USER_?NAME|E_?MAIL)$`)

func credentialNames(variables []subject.Variable) (names []string) {
	for _, v := range variables {
		if v.Kind == subject.Credential {
			names = append(names, v.Name)
		}
	}
	return names
}

// accountNames lists the credentials that say who logs in and prove nothing. With no other beside them, they are the secret.
func accountNames(variables []subject.Variable) []string {
	all := credentialNames(variables)
	names := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !accountVariable.MatchString(name) })
	if len(names) == len(all) {
		return nil
	}
	return names
}
