package worktree_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"testing"

	"pgregory.net/rapid"

	"msp-verify/internal/gittest"
	"msp-verify/internal/testtime"
	"msp-verify/internal/worktree"
)

// seeded makes rapid repeatable and quick, unless its flags say otherwise.
func seeded(t *testing.T) {
	defaults := map[string]string{"rapid.seed": "6", "rapid.checks": "12", "rapid.steps": "25", "rapid.nofailfile": "true"}
	flag.Visit(func(given *flag.Flag) { delete(defaults, given.Name) })
	for name, value := range defaults {
		if err := flag.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
}

// Over all the states of all the runs, tracked content and fingerprint must map one to one.
func TestFingerprintChangesExactlyWhenTrackedContentDoes(t *testing.T) {
	testtime.Slow(t)
	seeded(t)
	names := rapid.SampledFrom([]string{"a", "dir/b c", "-é\n*"})
	byContent, byFingerprint := map[string]string{}, map[string]string{}
	rapid.Check(t, func(rt *rapid.T) {
		r := gittest.With(t, "a", "0", "dir/b c", "0")
		disk, tracked := map[string]string{"a": "0", "dir/b c": "0"}, map[string]bool{"a": true, "dir/b c": true}
		onFile := func(act func(rt *rapid.T, name string)) func(*rapid.T) {
			return func(rt *rapid.T) { act(rt, names.Draw(rt, "name")) }
		}
		write := onFile(func(rt *rapid.T, name string) {
			content := rapid.SampledFrom([]string{"0", "1", "#!"}).Draw(rt, "content")
			if len(content) != len(disk[name]) {
				r.Remove(name) // so that it is made anew, executable or not
			}
			r.Write(name, content)
			disk[name] = content
		})
		rt.Repeat(map[string]func(*rapid.T){
			"write": write, "write again": write,
			"delete": onFile(func(_ *rapid.T, name string) {
				r.Remove(name)
				delete(disk, name)
			}),
			"link": onFile(func(rt *rapid.T, name string) {
				r.Write(name+".tmp", "")
				r.Remove(name + ".tmp")
				r.Remove(name)
				if err := os.Symlink("0", r.Path(name)); err != nil {
					rt.Fatal(err)
				}
				disk[name] = "a link"
			}),
			"stage": onFile(func(_ *rapid.T, name string) {
				r.Git("update-index", "--force-remove", "--", name)
				r.Git("update-index", "--add", "--remove", "--", name)
				_, tracked[name] = disk[name]
			}),
			"untrack": onFile(func(_ *rapid.T, name string) {
				r.Git("update-index", "--force-remove", "--", name)
				tracked[name] = false
			}),
			"blind": onFile(func(rt *rapid.T, name string) {
				if tracked[name] {
					r.Git("update-index", rapid.SampledFrom([]string{"--assume-unchanged", "--skip-worktree"}).Draw(rt, "flag"), "--", name)
				}
			}),
			"commit": func(*rapid.T) { r.Git("commit", "-q", "--allow-empty", "-m", "step") },
			"": func(rt *rapid.T) {
				visible := maps.Clone(disk)
				maps.DeleteFunc(visible, func(name, _ string) bool { return !tracked[name] })
				content := fmt.Sprintf("%q", visible)
				tree, err := worktree.TakeTracked(t.Context(), r.Dir)
				if err != nil {
					rt.Fatal(err)
				}
				if seen, ok := byContent[content]; ok && seen != tree.Fingerprint {
					rt.Fatalf("%s has two fingerprints", content)
				}
				if seen, ok := byFingerprint[tree.Fingerprint]; ok && seen != content {
					rt.Fatalf("%s and %s share a fingerprint", seen, content)
				}
				byContent[content], byFingerprint[tree.Fingerprint] = tree.Fingerprint, content
			},
		})
	})
	if len(byContent) < 10 {
		t.Errorf("only %d different trees were seen", len(byContent))
	}
}
