package feature

import (
	"cmp"
	"regexp"
	"slices"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/subject/surface"
)

const (
	maxWriteCandidates  = 8
	maxCatalogueQueries = 200
)

var (
	writeQueries = []string{"create", "add", "update", "delete", "remove", "set", "edit", "assign", "reset", "new"}
	writeMethods = []string{"POST", "PUT", "PATCH", "DELETE"}
	nameJoints   = regexp.MustCompile(`[_\-./{}]+`)
)

// declared asks the CLI which of its POSTs only read. Search does not say.
func declared(b *drive.Driver) surface.Declared {
	s := b.Session("agent-context", drive.Setup{})
	defer s.Finish()
	return surface.ParseAgentContext(s.Run("agent-context", b.CLI(), "agent-context").Stdout)
}

// writeCandidates searches until it has endpoints that are surely writes, and returns the best first.
func writeCandidates(b *drive.Driver, client *drive.Client, search string, known surface.Declared) ([]surface.Endpoint, error) {
	queries := slices.Clone(writeQueries)
	for _, listed := range b.Connector.Catalogue {
		if slices.Contains(writeMethods, listed.Method) && len(queries) < len(writeQueries)+maxCatalogueQueries {
			queries = append(queries, nameJoints.ReplaceAllString(listed.Name, " "))
		}
	}
	var sure, doubtful []surface.Endpoint
	for i, query := range queries {
		if len(sure) >= maxWriteCandidates || len(sure) > 0 && i >= len(writeQueries) {
			break
		}
		found, err := client.Search(search, query, 50)
		if err != nil {
			return nil, err
		}
		for _, e := range likelyWrites(found, known) {
			list := &sure
			if e.Method == "POST" && e.NamedAsRead() || e.LooksLikeLogin() {
				list = &doubtful
			}
			if !slices.ContainsFunc(*list, func(other surface.Endpoint) bool { return other.ID == e.ID }) {
				*list = append(*list, e)
			}
		}
	}
	if len(sure) == 0 {
		sure = doubtful
	}
	return sure[:min(len(sure), maxWriteCandidates)], nil
}

// likelyWrites puts paths that need no id first.
func likelyWrites(found []surface.Endpoint, known surface.Declared) []surface.Endpoint {
	found = slices.DeleteFunc(slices.Clone(found), func(e surface.Endpoint) bool {
		return !slices.Contains(writeMethods, e.Method) || known.Reading(e)
	})
	slices.SortStableFunc(found, func(a, b surface.Endpoint) int {
		return cmp.Or(falseFirst(a.HasPathName(), b.HasPathName()), slices.Index(writeMethods, a.Method)-slices.Index(writeMethods, b.Method))
	})
	return found
}
