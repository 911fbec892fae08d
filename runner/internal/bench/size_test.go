package bench

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"msp-verify/internal/enginetest"
	"msp-verify/runner/internal/demo"
	"msp-verify/runner/internal/subject/checkout"
)

// withEndpoints lays out a sound connector that has that many more, in its code and its catalogue: five for each resource.
func withEndpoints(b *testing.B, n int) (repo string) {
	var code, catalogue strings.Builder
	for i := range n / 5 {
		for _, e := range []struct{ action, method, below, param, in string }{
			{"list", "GET", "", "status", "query"}, {"get", "GET", "/{id}", "id", "path"}, {"create", "POST", "", "name", "body"},
			{"update", "PATCH", "/{id}", "id", "path"}, {"delete", "DELETE", "/{id}", "id", "path"},
		} {
			resource, required := fmt.Sprintf("thing%04ds", i), e.in != "query"
			fmt.Fprintf(&code, "{ID: %q, Method: %q, Path: %q, ReadOnly: %t, Params: []Param{{Name: %q, In: %q, Required: %t}}},\n",
				resource+"."+e.action, e.method, "/"+resource+e.below, e.method == "GET", e.param, e.in, required)
			fmt.Fprintf(&catalogue, `{"name": %q, "method": %q, "path": %q, "params": [{"name": %q, "type": "string", "location": %q, "required": %t}]},`,
				resource+"_"+e.action, e.method, "/"+resource+e.below, e.param, e.in, required)
		}
	}
	repo = b.TempDir()
	if err := demo.Add(repo, demo.Sound,
		demo.Edit{File: "cli/internal/api/endpoints.go", Old: "\tListContacts,\n", New: "\tListContacts,\n" + code.String()},
		demo.Edit{File: "press/tools-manifest.json", Old: `"tools": [`, New: `"tools": [` + catalogue.String()},
	); err != nil {
		b.Fatal(err)
	}
	return repo
}

func BenchmarkEndpoints(b *testing.B) {
	client := enginetest.Need(b)
	p := newProgram(b)
	all := func(n int) outcome {
		repo := withEndpoints(b, n)
		p.run(b, repo, "--all", "--runtime", "docker", "--features", "read-only") // fills the binary cache
		o := p.run(b, repo, "--all", "--runtime", "docker", "--features", "all")
		checkAllPassedAndGone(b, client, verdictsOf(b, o))
		return o
	}
	small, large := all(300), all(3000)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(small.seconds, "300-s")
	b.ReportMetric(large.seconds, "3000-s")
	b.ReportMetric(large.seconds/small.seconds, "3000/300")
	b.ReportMetric(large.megabytes, "peak-MB")
}

// BenchmarkEvidenceSize weighs a deep run's folder. Files that are linked count once.
func BenchmarkEvidenceSize(b *testing.B) {
	enginetest.Need(b)
	p := newProgram(b)
	weigh := func(b *testing.B, repo string, args ...string) {
		run := verdictsOf(b, p.run(b, repo, append(args, "--runtime", "docker", "--deep")...))[0]
		var kilobytes float64
		must(fmt.Sscan(string(must(exec.Command("du", "-sk", run.RunDir).Output())), &kilobytes))
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(kilobytes/1024, "MB")
	}
	eachConnector(b, func(b *testing.B, tree *checkout.Checkout, slug string) { weigh(b, tree.Root, "--slug", slug) })
	b.Run("3000", func(b *testing.B) { weigh(b, withEndpoints(b, 3000), "--all") })
}
