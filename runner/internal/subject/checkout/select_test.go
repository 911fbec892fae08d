package checkout

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestParsePress(t *testing.T) {
	versions := []string{"4.9.0", "4.24.3", "4.34.0", "4.34.2", "5.0.0", "unknown"}
	for constraint, want := range map[string]string{
		"<4.34": "4.9.0 4.24.3", "<=4.34": "4.9.0 4.24.3 4.34.0 4.34.2", ">4.34": "5.0.0", "4.24": "4.24.3", "=v5": "5.0.0",
		">= 4.10, <4.34.2": "4.24.3 4.34.0", "!=4": "5.0.0", "Unknown": "unknown",
	} {
		meets, err := ParsePress(constraint)
		must(t, err)
		if got := strings.Join(slices.DeleteFunc(slices.Clone(versions), func(v string) bool { return !meets(v) }), " "); got != want {
			t.Errorf("%s selects %s, want %s", constraint, got, want)
		}
	}
	for _, bad := range []string{"", "<", "4.x", "=>4", "<4.34,", "4.034", "1.2.3.4"} {
		_, err := ParsePress(bad)
		wantError(t, err, "not a press constraint")
	}
}

func shardsOf(t *testing.T, slug string, count int) (shards []int) {
	for index := 1; index <= count; index++ {
		holds, err := ParseShard(fmt.Sprintf("%d/%d", index, count))
		must(t, err)
		if holds(slug) {
			shards = append(shards, index)
		}
	}
	return shards
}

func TestEachSlugIsInOneShard(t *testing.T) {
	for count := 1; count <= 6; count++ {
		sizes := make([]int, count)
		for i := range 120 {
			shards := shardsOf(t, fmt.Sprint("connector-", i), count)
			if len(shards) != 1 {
				t.Fatalf("connector-%d is in shards %v of %d", i, shards, count)
			}
			sizes[shards[0]-1]++
		}
		if slices.Max(sizes) > 2*120/count {
			t.Errorf("the shards are lopsided: %v", sizes)
		}
	}
	// The SHA-256 of "abc" starts ba7816bf8f01cfea. Every machine and version must split alike.
	if got := shardsOf(t, "abc", 16); !slices.Equal(got, []int{0xa + 1}) {
		t.Errorf("abc is in shard %v of 16", got)
	}
	for _, bad := range []string{"", "2", "0/4", "5/4", "1/0", "-1/4", "1/2/3", "a/b"} {
		_, err := ParseShard(bad)
		wantError(t, err, "not a shard")
	}
}

func FuzzSelectors(f *testing.F) {
	f.Add(">=4.30,<4.34.2")
	f.Add("2/4")
	f.Fuzz(func(t *testing.T, text string) {
		if meets, err := ParsePress(text); err == nil && meets("unknown") && meets("4.24.0") {
			t.Errorf("%q selects both a known and an unknown version", text)
		}
		if holds, err := ParseShard(text); err == nil {
			holds(text)
		}
	})
}
