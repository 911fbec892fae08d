package report_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"msp-verify/evidence"
	"msp-verify/evidence/internal/evidencetest"
	"msp-verify/evidence/report"
	"msp-verify/internal/observed"
)

var helpdesk = observed.Record{
	Actions: []observed.Action{
		{Request: "DELETE /tickets/{id}", Kind: "tickets", Verb: observed.Delete, Waits: observed.Always},
		{Request: "POST /passwords", Kind: "passwords", Verb: observed.Create, Waits: observed.Never},
		{Request: "POST /tickets/{id}/close", Kind: "tickets", Detail: "close", Verb: observed.Other, Waits: observed.Unknown},
		{Request: "GET /contacts", Kind: "contacts", Verb: observed.Read},
	},
	UntriedWrites: []string{"upload"}, VendorVariables: []string{"ACME_URL"}, LookUpsSeen: true, Traced: true,
	Files:       []string{"~/.cache/acme/a", "~/.cache/acme/http/b"},
	Purge:       &observed.Purge{Command: "acme purge", Before: []string{"~/.cache/acme/a"}},
	Credentials: []observed.Credential{{Name: "ACME_KEY", SentIn: []string{"Authorization"}}},
}

// seenAs is the record as save takes a file.
func seenAs(t testing.TB, seen observed.Record) []string {
	seen.FormatVersion = observed.FormatVersion
	return []string{observed.File, jsonLines(t, seen)}
}

func version(name, verdicts string, minute int) *evidence.Run {
	run := newRun("acme", "4.35.0", verdicts, minute)
	run.ConnectorVersion, run.Binaries, run.EgressGuard.Proved = name, map[string]string{"acme-mcp": "hash-of-" + name}, true
	return run
}

var allPass = strings.Repeat("P", 20)

func wantNoText(t testing.TB, got string, unwanted ...string) {
	t.Helper()
	for _, text := range unwanted {
		if strings.Contains(got, text) {
			t.Errorf("%q is in:\n%.3000s", text, got)
		}
	}
}

func TestACardSaysWhatWasSeenAndGivesNoScore(t *testing.T) {
	root := t.TempDir()
	save(t, root, version("1.2.0", allPass, 0), seenAs(t, helpdesk)...)
	r := load(t, report.Options{}, root)
	wantText(t, render(t, r, report.CardMarkdown),
		"**Changes, without asking:** Creates `passwords`", "**Changes, after asking:** Deletes `tickets`", "perhaps after asking:** Acts on `tickets: close`",
		"**Reads:** `contacts`", "were not seen to work: `upload`", "It asked for no other host", "It started none but its own", "It left files in `~/.cache/acme/`\\",
		"`acme purge` removed the records", "`ACME_KEY` goes to the vendor, in the `Authorization` header. It was not found in any answer, log or file.",
		"No fault was found in what was tried", "`1.2.0`", "`acme-mcp` `sha256:hash-of-1.2.0`", "Anyone could have written this evidence")
	for _, format := range []string{report.Card, report.CardMarkdown} {
		if word := regexp.MustCompile(`(?i)\b(safe|secure|score|certified)`).FindString(render(t, r, format)); word != "" {
			t.Errorf("%s says %q", format, word)
		}
	}
	wantNoText(t, render(t, r, report.Card), "<script", "src=", "http://", "https://")
}

func TestACardNeverSaysNoneOfWhatWasNotWatched(t *testing.T) {
	root, seen := t.TempDir(), helpdesk
	seen.Traced, seen.LookUpsSeen, seen.Purge = false, false, nil
	run := version("1", "PPPPPE", 0)
	run.EgressGuard.Proved = false
	save(t, root, run, seenAs(t, seen)...)
	got := render(t, load(t, report.Options{}, root), report.CardMarkdown)
	wantText(t, got, "seal was not proved", "5 of the 20 checks gave a verdict; 15 did not run or could not be judged.", "Not watched in full", "Not every host",
		"The search for leaks was not run", "**Not run:** write-sweep, ", "**Not judged:** local-data, which looks for", "No command was seen to remove them")
	wantNoText(t, got, "It started none", "no other host", "not found in any")
}

func TestACardLeavesOutResultsOfOtherFiles(t *testing.T) {
	root := t.TempDir()
	save(t, root, version("1", allPass, 0), seenAs(t, helpdesk)...)
	save(t, root, version("2", "PP", 1), seenAs(t, observed.Record{})...)
	got := render(t, load(t, report.Options{}, root), report.CardMarkdown)
	wantText(t, got, "2 of the 20 checks gave a verdict", "hash-of-2")
	wantNoText(t, got, "hash-of-1", "passwords", "It started none")

	save(t, root, version("1", "PP", 2), seenAs(t, observed.Record{Actions: []observed.Action{{Request: "GET /notes", Kind: "notes", Verb: observed.Read}}})...)
	wantText(t, render(t, load(t, report.Options{}, root), report.CardMarkdown), "20 of the 20 checks gave a verdict.", "`contacts`, `notes`")
}

func TestACardOwnsUpToTheFailsThatItLeavesOut(t *testing.T) {
	started := func(verdicts string, minute int, command ...string) *evidence.Run {
		run := version("1", verdicts, minute)
		run.Source = &evidence.Source{Kind: evidence.FromCommand, Command: command}
		return run
	}
	root, seen := t.TempDir(), observed.Record{Tried: []string{"list"}, Settings: []string{"ACME_MODE=look"}}
	save(t, root, started("PPPF", 0, "/bin/acme"), seenAs(t, helpdesk)...)
	save(t, root, started("PP", 1, "/bin/acme", "--read-only"), seenAs(t, seen)...)
	got := render(t, load(t, report.Options{}, root), report.CardMarkdown)
	wantText(t, got, "Earlier runs had findings", "failed write-gating", "`acme --read-only`", "`ACME_MODE=look`")
	wantNoText(t, got, "No fault was found", "passwords")
}

func TestTheCardOfAServerThatDidNotStartReassuresNobody(t *testing.T) {
	was, now := t.TempDir(), t.TempDir()
	save(t, was, version("1", allPass, 0), seenAs(t, helpdesk)...)
	save(t, now, version("2", "EE", 1), seenAs(t, observed.Record{LookUpsSeen: true})...)
	r := load(t, report.Options{}, now)
	must(t, r.Compare(was, report.Options{}))
	got := render(t, r, report.CardMarkdown)
	wantText(t, got, "No check gave a verdict", "**None of its tools was seen to work", "Nothing could be judged")
	wantNoText(t, got, "no findings", "No fault was found", "nothing that the older one did not")
}

func TestAnErrorBehindAFailIsTold(t *testing.T) {
	root := t.TempDir()
	save(t, root, evidencetest.Set(version("1", allPass, 0), "secrets", "FAIL redirect:FAIL,!key files:ERROR"), seenAs(t, helpdesk)...)
	r := load(t, report.Options{}, root)
	for _, format := range []string{report.Table, report.Markdown, report.GitHub} {
		wantText(t, render(t, r, format), "files: why files")
	}
	wantText(t, render(t, r, report.CardMarkdown), "**Not judged:** `secrets / files`", "not all of it could be judged")
	wantNoText(t, render(t, r, report.CardMarkdown), "not found in any")
}

func TestEvidenceWithNoRecordSaysSo(t *testing.T) {
	root := t.TempDir()
	save(t, root, version("1", "PPPFPP", 0))
	got := render(t, load(t, report.Options{}, root), report.CardMarkdown)
	wantText(t, got, "has no record of what it did", "**Critical:**", "why acme write-gating")
	wantNoText(t, got, "No change at the vendor")
}

func TestNoCardIsMadeOfDoubtfulEvidenceOrOfSeveralServers(t *testing.T) {
	damaged := t.TempDir()
	must(t, os.WriteFile(filepath.Join(save(t, damaged, version("1", allPass, 0), seenAs(t, helpdesk)...), observed.File), []byte(`{"format_version":1}`), 0o644))
	later := t.TempDir()
	save(t, later, version("1", allPass, 0), observed.File, `{"format_version":2}`)
	for root, want := range map[string]string{damaged: "observed.json is changed", later: "upgrade it", fleet(t): "choose one with --slug: dusty, leaky", t.TempDir(): "no result"} {
		if err := load(t, report.Options{}, root).Write(io.Discard, report.Card); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	wantNoText(t, render(t, load(t, report.Options{}, damaged), report.HTML), `"acme/@card"`)
}

func TestACardSaysWhatANewVersionCanDo(t *testing.T) {
	was, now, seen := t.TempDir(), t.TempDir(), helpdesk
	older := helpdesk
	older.Actions = slices.Clone(older.Actions)
	older.Actions[2].Waits = observed.Always
	save(t, was, version("1", allPass[:19], 0), seenAs(t, older)...)
	seen.Actions = append(slices.Clone(seen.Actions), observed.Action{Request: "GET /invoices", Kind: "invoices", Verb: observed.Read})
	seen.Actions[0].Waits, seen.Hosts, seen.Programs = observed.Never, []string{"stats.invalid"}, []string{"curl"}
	seen.Actions[2].Waits, seen.Stores = observed.Unknown, []string{"remember"}
	seen.Credentials = []observed.Credential{{Name: "ACME_KEY", SentIn: []string{"Authorization"}, Printed: true}}
	save(t, now, version("2", allPass, 1), seenAs(t, seen)...)
	news := func(now string) string {
		r := load(t, report.Options{}, now)
		must(t, r.Compare(was, report.Options{}))
		return strings.Split(render(t, r, report.CardMarkdown), "### ")[1]
	}
	wantText(t, news(now), "`acme 1`", "**Now without asking:** Deletes `tickets`", "**Reads:** `invoices`", "`stats.invalid`", "`curl`",
		"**No longer seen to ask:** Acts on `tickets: close`", "change its files: `remember`",
		"`ACME_KEY`: It showed in an answer", "the older one has no result for tool-integrity")
	wantNoText(t, news(now), "passwords", "contacts", "Authorization")
	wantText(t, news(was), "nothing that the older one did not")
}

func TestADemandedSignatureDecidesWhatIsBelieved(t *testing.T) {
	root := t.TempDir()
	save(t, root, version("1", "FFFFFF", 0))
	signed := save(t, root, version("1", allPass, 1), seenAs(t, helpdesk)...)
	o := report.Options{Signature: &report.Signature{Signer: "SHA256:abc", Verify: func(dir string) error {
		if dir != signed {
			return errors.New("it is not signed")
		}
		return nil
	}}}
	wantText(t, render(t, load(t, o, root), report.CardMarkdown), "signed by the key `SHA256:abc`")
	wantText(t, render(t, load(t, o, root), report.HTML), `<td colspan="2">untrusted evidence: it is not signed`)

	save(t, root, version("1", allPass, 2), seenAs(t, helpdesk)...)
	r := load(t, o, root)
	if code, err := r.Judge(gate(t, ""), report.Six), r.Write(io.Discard, report.Card); code != 2 || err == nil {
		t.Errorf("with a newer run that is not signed, the gate gave %d and the card %v", code, err)
	}
}
