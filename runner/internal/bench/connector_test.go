package bench

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"msp-verify/internal/enginetest"
	"msp-verify/internal/features"
	"msp-verify/runner/internal/demo"
	"msp-verify/runner/internal/subject/checkout"
)

// maxConnectors keeps a whole msp-skills checkout to a sample.
const maxConnectors = 5

func sample(tree *checkout.Checkout) []string {
	return tree.Slugs()[:min(len(tree.Slugs()), maxConnectors)]
}

// eachConnector has the sound one, which alone has all the quiet windows, and then those of the given checkout.
func eachConnector(b *testing.B, measure func(b *testing.B, tree *checkout.Checkout, slug string)) {
	b.Run("sound", func(b *testing.B) { measure(b, demoCheckout(b), demo.Sound) })
	if os.Getenv("MSP_VERIFY_BENCH_CHECKOUT") == "" {
		return
	}
	tree := givenCheckout(b)
	for _, slug := range sample(tree) {
		b.Run(slug, func(b *testing.B) { measure(b, tree, slug) })
	}
}

// BenchmarkSix times B, both runtimes, the last release and the engine's floor in turn, so that all see the same machine.
func BenchmarkSix(b *testing.B) {
	engine := enginetest.Need(b)
	p, old := newProgram(b), released(b)
	eachConnector(b, func(b *testing.B, tree *checkout.Checkout, slug string) {
		connector := must(tree.Connector(slug))
		under := func(p program, runtime string) outcome {
			return p.run(b, tree.Root, "--slug", slug, "--runtime", runtime)
		}
		unit(b, connector)
		under(old, "docker")
		image := verdictsOf(b, under(p, "docker"))[0].ImageID
		var units, native, docker, before, floors []float64
		for range rounds {
			units = append(units, unit(b, connector))
			native = append(native, under(p, "native").seconds)
			docker = append(docker, under(p, "docker").seconds)
			before = append(before, under(old, "docker").seconds)
			floors = append(floors, timed(func() { floor(b, engine, image) }))
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(median(units), "B-s")
		b.ReportMetric(median(floors), "floor-s")
		b.ReportMetric(median(native), "native-s")
		b.ReportMetric(median(docker), "docker-s")
		b.ReportMetric(median(before), "release-s")
		b.ReportMetric(median(docker)/median(floors), "docker/floor")
		b.ReportMetric(median(before)/median(floors), "release/floor")
	})
}

// BenchmarkDeep times the last release's --deep, today's, and all features, in turn.
func BenchmarkDeep(b *testing.B) {
	enginetest.Need(b)
	p, old := newProgram(b), released(b)
	eachConnector(b, func(b *testing.B, tree *checkout.Checkout, slug string) {
		run := func(p program, args ...string) outcome {
			return p.run(b, tree.Root, append(args, "--slug", slug, "--runtime", "docker")...)
		}
		run(old, "--features", "read-only")
		run(p, "--features", "read-only")
		var before, deep, all []outcome
		for range 3 {
			before, deep = append(before, run(old, "--deep")), append(deep, run(p, "--deep"))
			if len(all) == 0 || all[0].seconds < 60 { // a longer run varies little
				all = append(all, run(p, "--features", "all"))
			}
		}
		b.ReportMetric(0, "ns/op")
		for name, outcomes := range map[string][]outcome{"release": before, "deep": deep, "all": all} {
			b.ReportMetric(medianOf(outcomes, seconds), name+"-s")
			b.ReportMetric(medianOf(outcomes, cpu), name+"-cpu-s")
		}
		b.ReportMetric(medianOf(deep, seconds)/medianOf(before, seconds), "deep/release")
		b.ReportMetric(medianOf(deep, cpu)/medianOf(before, cpu), "deep/release-cpu")
		b.ReportMetric(medianOf(all, seconds)/medianOf(before, seconds), "all/release")
	})
}

// BenchmarkFirstRun has empty caches of its own, Go's too. What counts is the time beyond the connector's build.
func BenchmarkFirstRun(b *testing.B) {
	enginetest.Need(b)
	tree := givenCheckout(b)
	b.ReportMetric(0, "ns/op")
	for name, p := range map[string]program{"today": newProgram(b), "release": released(b)} {
		cache := b.TempDir()
		p.env = []string{"XDG_CACHE_HOME=" + cache, "GOCACHE=" + filepath.Join(cache, "go-build")}
		first := p.run(b, tree.Root, "--slug", tree.Slugs()[0], "--runtime", "docker")
		build := verdictsOf(b, first)[0].Timings["build"]
		b.ReportMetric(build, name+"-build-s")
		b.ReportMetric(first.seconds-build, name+"-beyond-s")
	}
}

// BenchmarkTracing times the features before hostile-arguments with the tracer and without, in turn. A run traces them when it has conduct.
func BenchmarkTracing(b *testing.B) {
	enginetest.Need(b)
	p, tree := newProgram(b), givenCheckout(b)
	untraced := features.Names()[:slices.Index(features.Names(), "hostile-arguments")]
	for _, slug := range sample(tree) {
		for _, runtime := range []string{"native", "docker"} {
			b.Run(slug+"/"+runtime, func(b *testing.B) {
				run := func(ids ...string) outcome {
					return p.run(b, tree.Root, "--slug", slug, "--runtime", runtime, "--features", strings.Join(ids, ","))
				}
				run("conduct") // fills the binary cache
				alone, without, with := run("conduct"), run(untraced...), run(slices.Concat(untraced, []string{"conduct"})...)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(without.seconds, "untraced-s")
				b.ReportMetric(with.seconds, "traced-s")
				// Features overlap in time, so only the CPU of conduct's own round can be taken off.
				b.ReportMetric((with.cpu-alone.cpu)/without.cpu, "traced/untraced-cpu")
			})
		}
	}
}

// BenchmarkAll runs the given checkout whole.
func BenchmarkAll(b *testing.B) {
	enginetest.Need(b)
	p, tree := newProgram(b), givenCheckout(b)
	old := released(b)
	each := func(p program) float64 {
		return p.run(b, tree.Root, "--all", "--runtime", "docker").seconds / float64(len(tree.Slugs()))
	}
	each(p)
	each(old)
	var today, before []float64
	for range rounds {
		today, before = append(today, each(p)), append(before, each(old))
	}
	B := typicalUnit(b, tree)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(B, "B-s")
	b.ReportMetric(median(today), "each-s")
	b.ReportMetric(median(today)/B, "each/B")
	b.ReportMetric(median(before)/B, "release-each/B")
}

// typicalUnit is the median B of a checkout's connectors.
func typicalUnit(b *testing.B, tree *checkout.Checkout) float64 {
	var units []float64
	for _, slug := range sample(tree) {
		connector := must(tree.Connector(slug))
		unit(b, connector)
		for range rounds {
			units = append(units, unit(b, connector))
		}
	}
	return median(units)
}
