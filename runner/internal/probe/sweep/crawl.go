package sweep

import (
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/press"
	"msp-verify/runner/internal/subject/surface"
)

const (
	// The limits to ask search for, with a single word and with an endpoint's name.
	broadSearch, narrowSearch = 100, 5
	// fullPage is the least that an answer holds when search may have cut it short.
	fullPage = 50
	// maxWords and maxWordBytes bound the search for endpoints that nothing else lists.
	maxWords, maxWordBytes = 1000, 24 << 20
	// round is how many queries go side by side. Each round spares the next what it has found.
	round = 64
)

// WriteWords are those by which search finds writes.
var WriteWords = []string{"create", "add", "update", "delete", "remove", "set", "edit", "assign", "reset", "new"}

// crawl asks the search tool for endpoints, since only it knows their ids and schemas for sure.
type crawl struct {
	*Sweeper
	tool  surface.Tool
	found []surface.Endpoint
	// whole says of each id that was found whether some answer that had it was not cut short.
	whole, asked map[string]bool
	bytes        int
	// cut says that words were left unasked.
	cut bool
}

// run asks for common verbs, then for each known endpoint that is still missing, then for every word in what it has found.
// It returns the first trouble, and the transcript that shows it.
func (c *crawl) run(known []*surface.Operation, everything bool) (*observation.Trouble, string) {
	c.whole, c.asked = map[string]bool{}, map[string]bool{}
	failed := c.ask(slices.Concat(WriteWords, []string{"post", "put", "patch", "list", "get"}), broadSearch)
	for failed == nil && everything && len(known) > 0 {
		var names []string
		for ; len(known) > 0 && len(names) < round; known = known[1:] {
			if _, found := c.whole[known[0].ID]; !found {
				names = append(names, strings.Join(strings.FieldsFunc(surface.Spelling(known[0].Name()), func(r rune) bool { return strings.ContainsRune("_/{}", r) }), " "))
			}
		}
		failed = c.ask(names, narrowSearch)
	}
	c.bytes = 0
	for next, before := 0, len(c.asked); failed == nil && everything && next < len(c.found); {
		if c.cut = len(c.asked)-before >= maxWords || c.bytes > maxWordBytes; c.cut {
			break
		}
		var words []string
		for ; next < len(c.found) && len(words) < round; next++ {
			words = append(words, slices.DeleteFunc(apispec.Words(c.found[next].ID), func(word string) bool { return c.asked[word] })...)
		}
		failed = c.ask(words, broadSearch)
	}
	if failed != nil {
		return failed.Trouble, failed.Transcript
	}
	return nil, "survey.jsonl"
}

// ask returns a call that got no answer, if there is one.
func (c *crawl) ask(queries []string, most int) *observation.Call {
	plan := Plan{Name: "search"}
	for _, words := range queries {
		if !c.asked[words] {
			c.asked[words], plan.Routes = true, append(plan.Routes, press.Search(c.tool, words, most))
		}
	}
	pages, sizes := make([][]surface.Endpoint, len(plan.Routes)), make([]int, len(plan.Routes))
	plan.Answered = func(i int, answer string) { pages[i], sizes[i] = press.Found(answer), len(answer) }
	for i, call := range c.Run(plan)[0] {
		if call.Trouble != nil {
			return call
		}
		c.bytes += sizes[i]
		for _, e := range pages[i] {
			whole, found := c.whole[e.ID]
			if !found {
				c.found = append(c.found, e)
			}
			c.whole[e.ID] = whole || len(pages[i]) < min(most, fullPage)
		}
	}
	return nil
}

// partial reports whether an endpoint that only search knows may have others like it that search did not show.
func (c *crawl) partial(all []*surface.Operation) bool {
	return slices.ContainsFunc(all, func(o *surface.Operation) bool {
		whole, found := c.whole[o.ID]
		return found && o.Listed == "" && o.Command.Words == nil && (c.cut || !whole)
	})
}
