package checkout

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"
)

var (
	pressTerm = regexp.MustCompile(`^(<=|>=|==|!=|<|>|=|)\s*v?(\d+(?:\.\d+){0,2})$`)
	// orderings gives the results of semver.Compare that each operator accepts.
	orderings = map[string][]int{"<": {-1}, "<=": {-1, 0}, "": {0}, "=": {0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}
	// precisions cuts a version to a bound's number of parts, so that =4.24 covers 4.24.3.
	precisions = []func(string) string{semver.Major, semver.MajorMinor, semver.Canonical}
)

// ParsePress turns a constraint such as ">=4.30,<4.34" into a test of press versions.
// An unknown version meets only the constraint "unknown".
func ParsePress(constraint string) (func(pressVersion string) bool, error) {
	if strings.EqualFold(strings.TrimSpace(constraint), unknownPress) {
		return func(version string) bool { return pressVersion(version) == unknownPress }, nil
	}
	var tests []func(version string) bool
	for term := range strings.SplitSeq(constraint, ",") {
		parts := pressTerm.FindStringSubmatch(strings.TrimSpace(term))
		if parts == nil || !semver.IsValid("v"+parts[2]) {
			return nil, fmt.Errorf("%q is not a press constraint; write it like '<4.34', '=4.24', '>=4.30,<4.34.2' or 'unknown'", constraint)
		}
		accepted, bound, cut := orderings[parts[1]], "v"+parts[2], precisions[strings.Count(parts[2], ".")]
		tests = append(tests, func(version string) bool { return slices.Contains(accepted, semver.Compare(cut(version), bound)) })
	}
	return func(version string) bool {
		version = "v" + pressVersion(version)
		return semver.IsValid(version) && !slices.ContainsFunc(tests, func(test func(string) bool) bool { return !test(version) })
	}, nil
}

// ParseShard turns I/N into a test of slugs. A slug's shard depends on nothing but the slug and N.
func ParseShard(s string) (func(slug string) bool, error) {
	first, second, _ := strings.Cut(s, "/")
	index, indexErr := strconv.ParseUint(first, 10, 32)
	count, countErr := strconv.ParseUint(second, 10, 32)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return nil, fmt.Errorf("%q is not a shard; write I/N with I from 1 to N, such as 2/4", s)
	}
	return func(slug string) bool {
		sum := sha256.Sum256([]byte(slug))
		return binary.BigEndian.Uint64(sum[:])%count == index-1
	}, nil
}
