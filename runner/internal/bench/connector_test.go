package bench

import (
	"slices"
	"strings"
	"testing"

	"msp-verify/internal/enginetest"
	"msp-verify/internal/features"
	"msp-verify/runner/internal/subject/checkout"
)

// maxConnectors keeps a whole msp-skills checkout to a sample.
const maxConnectors = 5

func sample(tree *checkout.Checkout) []string {
	return tree.Slugs()[:min(len(tree.Slugs()), maxConnectors)]
}

// BenchmarkConnector times B, both runtimes and the engine's floor in turn, so that all see the same machine.
func BenchmarkConnector(b *testing.B) {
	engine := enginetest.Need(b)
	p, tree := newProgram(b), givenCheckout(b)
	for _, slug := range sample(tree) {
		b.Run(slug, func(b *testing.B) {
			connector := must(tree.Connector(slug))
			under := func(runtime string) outcome { return p.run(b, tree.Root, "--slug", slug, "--runtime", runtime) }
			unit(b, connector)
			image := verdictsOf(b, under("docker"))[0].ImageID
			var units, native, docker, floors []float64
			for range rounds {
				units = append(units, unit(b, connector))
				native = append(native, under("native").seconds)
				docker = append(docker, under("docker").seconds)
				floors = append(floors, timed(func() { floor(b, engine, image) }))
			}
			deep := p.run(b, tree.Root, "--slug", slug, "--deep", "--runtime", "docker").seconds
			B := median(units)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(B, "B-s")
			b.ReportMetric(median(floors), "floor-s")
			b.ReportMetric(median(native)/B, "native/B")
			b.ReportMetric(median(docker)/B, "docker/B")
			b.ReportMetric(median(docker)/median(floors), "docker/floor")
			b.ReportMetric(deep/B, "deep/B")
		})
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
				seconds := func(more ...string) float64 {
					run := verdictsOf(b, p.run(b, tree.Root, "--slug", slug, "--runtime", runtime, "--features", strings.Join(slices.Concat(untraced, more), ",")))[0]
					return run.Timings["total"] - run.Timings["build"] - run.Features["conduct"].Seconds
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(seconds("conduct")/seconds(), "traced/untraced")
			})
		}
	}
}

// BenchmarkAll runs the given checkout whole.
func BenchmarkAll(b *testing.B) {
	enginetest.Need(b)
	p, tree := newProgram(b), givenCheckout(b)
	p.run(b, tree.Root, "--all", "--runtime", "docker")
	var seconds []float64
	for range 3 {
		seconds = append(seconds, p.run(b, tree.Root, "--all", "--runtime", "docker").seconds)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(seconds)/float64(len(tree.Slugs()))/typicalUnit(b, tree), "each/B")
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
