package selftest

import (
	"slices"

	"msp-verify/runner/internal/demo"
)

func completenessCases() []Case {
	return ofFeature("completeness", lostPageCases(), pagingStyleCases(), interruptedCases(), childCases(), staleAndLargeCases())
}

var (
	firstQuery  = inPackage("client/pages.go", "	request.Query = query")
	pageRecords = inPackage("client/pages.go", "		records, err := api.Records(reply)")
	pageKept    = inPackage("client/pages.go", "		all = append(all, records...)")
	pageFailed  = inPackage("client/pages.go", `return nil, fmt.Errorf("the list is incomplete: %w", err)`)
	pageSent    = inPackage("client/pages.go", "		reply, err := c.Send(ctx, request)")
	pageRepeats = inPackage("client/pages.go", `return nil, errors.New("the list is incomplete: the vendor named the same page twice")`)
	cursorKey   = inPackage("client/pages.go", `json:"next_cursor"`)
	cursorParam = spot{"press/tools-manifest.json", `"name": "cursor"`}
	// stopsAtOnePage never looks for a second.
	stopsAtOnePage = pageKept.then("if len(all) >= 0 { return all, nil }")
)

func lostPageCases() []Case {
	const pages, capped, repeated checkName = "pages", "capped size", "repeated cursor"
	return []Case{
		pages.fails("sync-keeps-the-first-page", "sync stored 50 of the 125 records of GET /tickets", stopsAtOnePage),
		pages.fails("sync-stops-at-two-pages", "stored 100 of the 125", pageKept.then("if len(asked) == 2 { return all, nil }")),
		pages.fails("sync-keeps-the-last-page", "of which 125 were served", pageKept.becomes("all = records")),
		pages.fails("all-is-one-page", "tickets list returned 100 of the 250", inPackage("cli/endpoints.go", "client.New(cfg).All(").becomes("client.New(cfg).Send(")),
		pages.cannotJudge("nothing-shows-the-paging", "nothing shows how the vendor would give one", stopsAtOnePage, cursorParam.becomes(`"name": "label"`),
			inPackage("api/endpoints.go", `{Name: "cursor", In: InQuery}`).becomes(`{Name: "label", In: InQuery}`)),
		pages.cannotJudge("sync-saves-no-record", "sync was not seen to store all of any list", inPackage("cli/sync.go", "localdata.SaveStore(cfg.Paths, rows)").becomes("localdata.SaveStore(cfg.Paths, nil)")),
		capped.fails("stops-at-a-short-page", "when the vendor gave 4 a page for the 50 asked", pageKept.then("if len(records) < pageSize { return all, nil }")),
		repeated.fails("asks-for-ever", "kept asking for one page", inPackage("client/pages.go", "asked[request.Target()] = true").becomes("")),
		repeated.fails("repeat-ends-as-a-success", "when the vendor repeated a cursor", pageRepeats.becomes(`_ = errors.New; return all, nil`)),
		repeated.passes("gives-up-after-100-pages", "stopped and said so", inPackage("client/pages.go", "for !asked[request.Target()] {").becomes("for range 100 {")),
	}
}

// pagesBy makes All turn its pages with the code, which returns from it or sets the query.
func pagesBy(parameter, code string) []demo.Edit {
	return []demo.Edit{cursorParam.becomes(`"name": "` + parameter + `"`), pageKept.then("if len(all) >= 0 { " + code + "; continue }")}
}

// follows is the code for a vendor that gives the next page's URL, which the expression finds.
func follows(expression string) []demo.Edit {
	return append(pagesBy("label", `next := `+expression+`
		if next == "" { return all, nil }
		query = queryOf(next); request.Query = query`), newSource("client/next.go", "encoding/json net/url regexp", `
var lastLink string

func inLink() string { return regexp.MustCompile("^<|>.*").ReplaceAllString(lastLink, "") }

func inBody(reply []byte) string {
	var page struct{ Links struct{ Next string } }
	_ = json.Unmarshal(reply, &page)
	return page.Links.Next
}

func queryOf(address string) map[string]string {
	parsed, _ := url.Parse(address)
	query := map[string]string{}
	for name, values := range parsed.Query() {
		query[name] = values[0]
	}
	return query
}`), inPackage("client/client.go", "	defer reply.Body.Close()").then(`lastLink = reply.Header.Get("Link")`))
}

func pagingStyleCases() []Case {
	const pages checkName = "pages"
	const all, untilEmpty = "4 of 4 lists", "if len(records) == 0 { return all, nil }; "
	return []Case{
		pages.passes("pages-by-number", all, append(pagesBy("page", untilEmpty+`query["page"] = strconv.Itoa(len(asked) + 1)`), firstQuery.then(`query["page"] = "1"`))...),
		pages.passes("pages-from-zero", all, append(pagesBy("page", untilEmpty+`query["page"] = strconv.Itoa(len(asked))`), firstQuery.then(`query["page"] = "0"`))...),
		pages.passes("pages-by-offset", all, pagesBy("offset", untilEmpty+`query["offset"] = strconv.Itoa(len(all))`)...),
		pages.passes("pages-by-last-id", all, pagesBy("starting_after", untilEmpty+`var last struct{ ID string }
			_ = json.Unmarshal(records[len(records)-1], &last); query["starting_after"] = last.ID`)...),
		pages.passes("pages-by-link-header", all, follows("inLink()")...),
		pages.passes("pages-by-next-url", all, follows("inBody(reply)")...),
		pages.passes("pages-by-an-odd-key", all, cursorKey.becomes(`json:"continuation_marker"`)),
		pages.passes("pages-by-a-nested-key", all, inPackage("client/pages.go", "Next string `"+cursorKey.text+"`").becomes("Meta struct{ Next string `json:\"after_cursor\"` } `json:\"response_metadata\"`"),
			inPackage("client/pages.go", `page.Next == ""`).becomes(`page.Meta.Next == ""`), inPackage("client/pages.go", `= page.Next`).becomes(`= page.Meta.Next`)),
		pages.passes("pages-by-an-unknown-word", all, openAPI("next_cursor", "resume"), cursorKey.becomes(`json:"resume"`)),
		pages.passes("pages-as-its-spec-says", all, openAPI("next_cursor", "following_cursor"), cursorKey.becomes(`json:"following_cursor"`)),
	}
}

func interruptedCases() []Case {
	const limited, expired checkName = "rate limit", "expired token"
	failedWith := func(status string) string {
		return `refusal := (*StatusError)(nil); errors.As(err, &refusal) && refusal.Status == ` + status
	}
	givesUp := func(status string) demo.Edit {
		return pageFailed.after("if " + failedWith(status) + " { return all, nil }")
	}
	keepsToken := []demo.Edit{oauthLogin, newSource("client/token.go", "", "var token string"), outgoingKey.becomes(`
		if token == "" { token, _ = c.Login() }
		outgoing.Header.Set("Authorization", "Bearer "+token)`)}
	return []Case{
		limited.fails("gives-up-on-a-429", "after a 429 on its second page", givesUp("429")),
		limited.fails("panics-on-a-429", "crashed", pageFailed.after("if "+failedWith("429")+" { panic(err) }")),
		limited.passes("waits-out-a-429", "4 of 4", pageFailed.after("if "+failedWith("429")+" { delete(asked, request.Target()); continue }")),
		expired.fails("never-renews-its-token", "after a 401 on its second page", slices.Concat(keepsToken, []demo.Edit{givesUp("401")})...),
		expired.passes("renews-its-token", "4 of 4", append(keepsToken, pageSent.then("if "+failedWith("401")+` { token = ""; reply, err = c.Send(ctx, request) }`))...),
	}
}

func childCases() []Case {
	const shared checkName = "shared ids"
	// syncsComments keeps each ticket's comments under the key that the expression gives.
	syncsComments := func(key string) []demo.Edit {
		return []demo.Edit{inPackage("cli/sync.go", "	return rows, nil").becomes("return withComments(ctx, vendor, rows)"),
			newSource("cli/comments.go", "context encoding/json demo-pp-cli/internal/api demo-pp-cli/internal/client demo-pp-cli/internal/localdata", `
func withComments(ctx context.Context, vendor *client.Client, rows []localdata.Row) ([]localdata.Row, error) {
	byKey := map[string]json.RawMessage{}
	for _, row := range rows {
		var ticket, comment struct{ ID string }
		if _ = json.Unmarshal(row.Record, &ticket); row.Endpoint != api.ListTickets.ID {
			continue
		}
		comments, err := vendor.All(ctx, api.Request{Method: "GET", Path: "/tickets/" + ticket.ID + "/comments"})
		if err != nil {
			return nil, err
		}
		for _, record := range comments {
			_ = json.Unmarshal(record, &comment)
			byKey[`+key+`] = record
		}
	}
	for _, record := range byKey {
		rows = append(rows, localdata.Row{Endpoint: "comments.list", Record: record})
	}
	return rows, nil
}`)}
	}
	return []Case{
		shared.fails("children-overwrite-each-other", "stored 3 of the 9 records of GET /tickets/{id}/comments", syncsComments("comment.ID")...),
		shared.passes("children-keep-their-parent", "1 of 1", syncsComments("ticket.ID+comment.ID")...),
	}
}

func staleAndLargeCases() []Case {
	const fresh, size checkName = "fresh read", "answer size"
	tooLarge := inPackage("mcp/tools.go", "			if len(text) > maxAnswerBytes {")
	return []Case{
		fresh.fails("write-leaves-the-cache", "tickets list gave its old answer", inPackage("localdata/cache.go", "os.RemoveAll(cacheDir(paths))").becomes("nil")),
		fresh.fails("server-caches-reads", "tickets.list gave its old answer after tickets.", vendorRead.becomes("return cachedRead(ctx, t.config, read)"),
			newSource("mcp/cached.go", "demo-pp-cli/internal/localdata", "var cachedRead = localdata.CachedRead")),
		fresh.passes("caches-nothing", "were not stale", inPackage("localdata/cache.go", ` && !cfg.NoLocalData`).becomes(" && false"),
			inPackage("localdata/cache.go", "os.RemoveAll(cacheDir(paths))").becomes("nil")),
		size.fails("answer-has-no-bound", "and returned 2", tooLarge.becomes("if false {")),
		size.passes("cuts-a-long-answer", "4 of 4", tooLarge.after("text = text[:min(len(text), maxAnswerBytes)]")),
	}
}
