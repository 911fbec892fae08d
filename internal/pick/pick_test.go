package pick

import (
	"slices"
	"testing"
)

func TestOnlyLeavesTheListAsItIs(t *testing.T) {
	all := []int{1, 2, 3}
	if odd := Only(all, func(n int) bool { return n%2 == 1 }); !slices.Equal(odd, []int{1, 3}) || !slices.Equal(all, []int{1, 2, 3}) {
		t.Errorf("got %v, and left %v", odd, all)
	}
}

func TestCommonest(t *testing.T) {
	got := Commonest(map[string][]string{"b": {"1"}, "c": {"1", "2"}, "a": {"1"}})
	if want := []string{"c", "a", "b"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
