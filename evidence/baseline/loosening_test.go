package baseline_test

import (
	"os"
	"strings"
	"testing"

	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
	"msp-verify/internal/gittest"
)

func TestAChangeToTheDetailFileAgainstThePolicyBase(t *testing.T) {
	const (
		was   = "FAIL x:FAIL,!a,+b,+c"
		heldB = `    {"feature": "write-sweep", "check": "x", "about": "b"},` + "\n"
	)
	type edit func(t *testing.T, repo *gittest.Repo, now *evidence.Run)
	write := func(reason string) edit {
		return func(t *testing.T, repo *gittest.Repo, now *evidence.Run) {
			if _, err := baseline.Write(repo.Path(mainName), []*evidence.Run{now}, reason); err != nil {
				t.Fatal(err)
			}
		}
	}
	replace := func(pairs ...string) edit {
		return func(_ *testing.T, repo *gittest.Repo, _ *evidence.Run) {
			repo.Write(detailName, strings.NewReplacer(pairs...).Replace(repo.Read(detailName)))
		}
	}
	remove := func(t *testing.T, repo *gittest.Repo, _ *evidence.Run) {
		if err := os.Remove(repo.Path(detailName)); err != nil {
			t.Fatal(err)
		}
	}
	removal := func(reason string) edit {
		return replace(heldB, "", `"held": [`, `"removed": [{"feature": "write-sweep", "check": "x", "about": "b", "reason": "`+reason+`"}], "held": [`)
	}
	repo := gittest.New(t)
	update(t, repo, sweep(was))
	repo.Commit("baseline")
	committed := []string{deepName, repo.Read(deepName), detailName, repo.Read(detailName)}

	for name, c := range map[string]struct {
		now           string
		edit          edit
		said, loosens string
		note          string
	}{
		"an added finding":            {"FAIL x:FAIL,!a,!b,+c", write(""), "new x / b; accepted", "acme write-sweep / x / b: added to accepted", ""},
		"accepting the whole":         {"FAIL x:FAIL,!a,+b,+c,!d", replace(`"check": "x", "about": "a", "severity": "critical"`, `"whole": true`), "new x / d; accepted", "acme write-sweep: added to accepted", ""},
		"a deleted line":              {was, replace(heldB, ""), "accepted; unchecked", "acme write-sweep / x / b: removed from held", ""},
		"it is not exercised":         {"FAIL x:FAIL,!a,?b,+c", replace(heldB, ""), "accepted; unchecked x / b; unchecked", "x / b: removed from held", ""},
		"a deleted connector":         {was, replace(`"acme"`, `"acne"`), "accepted; unchecked", "acme: deleted from", ""},
		"a deleted file":              {"FAIL x:FAIL,!a,!b,+c", remove, "new x / b; accepted; unchecked", detailName + " was deleted", ""},
		"a false no longer exists":    {"FAIL x:FAIL,!a,?b,+c", removal("no longer exists"), "accepted; unchecked x / b", "", "no longer exists"},
		"a removal by hand":           {"FAIL x:FAIL,!a,?b,+c", removal("it takes a file"), "accepted", "", "stops checking write-sweep / x / b; review its reason: it takes a file"},
		"a removed feature":           {"SKIP", write("it only reads"), "", "", "stops checking write-sweep; review its reason: it only reads"},
		"a deleted endpoint":          {"FAIL x:FAIL,!a,+c", write(""), "accepted", "", "stops checking write-sweep / x / b; review its reason: no longer exists"},
		"a cure, and more that holds": {"PASS x:PASS,+a,+b,+c,+d", write(""), "", "", ""},
	} {
		repo.Write(committed...)
		c.edit(t, repo, sweep(c.now))
		gate := open(t, repo, "main")
		if got := said(gate.Judge(sweep(c.now))); got != c.said {
			t.Errorf("%s: the gate said %q, want %q", name, got, c.said)
		}
		var loosenings []string
		for _, change := range gate.Additions() {
			loosenings = append(loosenings, change.String())
		}
		for want, got := range map[*string][]string{&c.loosens: loosenings, &c.note: gate.Notes()} {
			if *want == "" && len(got) > 0 || *want != "" && (len(got) != 1 || !strings.Contains(got[0], *want)) {
				t.Errorf("%s: got %q, want %q", name, got, *want)
			}
		}
	}
}

func TestARemovalExcusesOnlyTheChangeThatRecordsIt(t *testing.T) {
	const (
		removed = `{"version": 1, "connectors": {"acme": {"removed": [{"feature": "write-sweep", "reason": "long ago"}]`
		held    = `, "held": [{"feature": "write-sweep", "check": "x", "about": "a"}]`
	)
	repo := gittest.With(t, mainName, empty, detailName, removed+held+"}}}")
	repo.Write(detailName, removed+"}}}")
	gate := open(t, repo, "main")
	if got := gate.Judge(sweep("SKIP")); got.ExitCode != 1 || len(gate.Additions()) != 1 || len(gate.Notes()) > 0 {
		t.Errorf("got %+v, the additions %v and the notes %q", got, gate.Additions(), gate.Notes())
	}
}

func TestNamingTheFindingsOfAListedFailIsNoLoosening(t *testing.T) {
	for name, detail := range map[string][]string{
		"no file":        nil,
		"no connector":   {detailName, `{"version": 1, "connectors": {}}`},
		"accepted whole": {detailName, `{"version": 1, "connectors": {"acme": {"accepted": [{"feature": "write-sweep", "whole": true}]}}}`},
	} {
		repo := gittest.With(t, append(detail, mainName, empty, deepName, listing('F', "write-sweep"))...)
		update(t, repo, sweep("FAIL x:FAIL,!a,+b"))
		gate := open(t, repo, "main")
		same, more := said(gate.Judge(sweep("FAIL x:FAIL,!a,+b"))), said(gate.Judge(sweep("FAIL x:FAIL,!a,+b,!c")))
		if same != "accepted" || more != "new x / c; accepted" || len(gate.Additions()) > 0 {
			t.Errorf("%s: got %q, %q and the additions %v", name, same, more, gate.Additions())
		}
	}
}
