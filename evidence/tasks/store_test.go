package tasks

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"msp-verify/internal/testtime"
)

func TestCorruptRecordNeverCountsAsAbsent(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	f := proven(t, "")
	first := f.wantVerdict("PASS")
	vetoed := f.record(review("security", veto))
	other := f.git.Read(".msp-verify/evidence/" + f.run("", "true").Key() + ".json")
	for _, file := range []string{
		"evidence/" + vetoed.Key(), "verdicts/" + first.Key(), "contracts/" + first.TaskID + "/v000001", "tasks/" + first.TaskID,
	} {
		file = ".msp-verify/" + file + ".json"
		sound := f.git.Read(file)
		for _, damaged := range []string{"", "{}", "null", sound[:len(sound)/2], strings.Replace(sound, `"id"`, `"iD"`, 1), other} {
			f.git.Write(file, damaged)
			_, err := f.RequestVerdict(t.Context(), first.TaskID, "")
			wantError(t, err, "", f.git.Path(file)+" is corrupt")
		}
		f.git.Write(file, strings.Replace(sound, `"format": 1`, `"format": 2`, 1))
		_, err := f.RequestVerdict(t.Context(), first.TaskID, "")
		wantError(t, err, "", "update msp-verify")
		f.git.Write(file, sound)
	}
	f.wantVerdict("HUMAN", "effective-risk-critical")
}

func TestSeveralWritersLoseNothing(t *testing.T) {
	t.Parallel()
	const writers = 8
	f := proven(t, "scope: {files_expected: [src/**]}\nbudget: {max_retries: 99}")
	draft := initialised(t, "")
	must(draft.FromSpec(specPath))
	var group sync.WaitGroup
	claims := make(chan error, writers)
	for i := range writers {
		group.Go(func() {
			own := fixture{must(Open(t.Context(), f.root)), f.git, t}
			_, err := draft.Claim(t.Context(), slug, "")
			claims <- err
			for range 5 {
				must(own.ReportTokens(t.Context(), slug, 1))
			}
			own.record(Claim{Kind: "manual-note", Note: "Hello"})
			must(own.RequestVerdict(t.Context(), slug, ""))
			_, _ = own.Amend(t.Context(), slug, Amendment{Add: []string{fmt.Sprint("file", i)}, Reason: "Needed"}) // only three can succeed
		})
	}
	group.Wait()
	close(claims)
	won := 0
	for err := range claims {
		if err == nil {
			won++
		}
	}
	same(t, won, 1)
	for kind, want := range map[string]int{"token-usage": 5 * writers, "manual-note": writers, "contract-amendment": 3, "contract-amendment-blocked": writers - 3} {
		same(t, len(must(f.Evidence(Filter{Kind: kind}))), want)
	}
	same(t, len(must(f.Contract(slug, 0)).Scope.FilesExpected), 4)
	same(t, len(must(filepath.Glob(f.git.Path(".msp-verify/verdicts/*/*.json")))), writers)
}
