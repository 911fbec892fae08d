package report_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
	"msp-verify/evidence/report"
	"msp-verify/internal/testtime"
)

func startBrowser(t *testing.T) context.Context {
	for _, name := range []string{"google-chrome", "chromium", "chromium-browser", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		// Chromium's own sandbox does not start as root. It resolves no name, so it stays on this machine.
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.NoSandbox, chromedp.WindowSize(1280, 800),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.Flag("no-proxy-server", true), chromedp.WSURLReadTimeout(3*time.Minute))
		ctx, stopClock := context.WithTimeout(context.Background(), 5*time.Minute)
		ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
		ctx, closeTab := chromedp.NewContext(ctx)
		t.Cleanup(func() { closeTab(); stopBrowser(); stopClock() })
		must(t, chromedp.Do(ctx))
		return ctx
	}
	if os.Getenv("CI") != "" {
		t.Fatal("CI must test the HTML report; install Chromium or Chrome")
	}
	fmt.Fprintln(os.Stderr, "WARNING: no Chromium or Chrome, so the HTML report is not tested in a browser")
	t.SkipNow()
	return nil
}

type tab struct {
	*testing.T
	browser, ctx context.Context
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	must(b, chromedp.Do(b.ctx, steps...))
}

// open shows the report in a new tab. In a used one, Navigate can take the old page's late change of
// its address for the end of the load.
func (b *tab) open(r *report.Report, fragment string) {
	b.Helper()
	path := filepath.Join(b.TempDir(), "report.html")
	must(b, os.WriteFile(path, []byte(render(b, r, report.HTML)), 0o644))
	ctx, closeTab := chromedp.NewContext(b.browser)
	b.Cleanup(closeTab)
	b.ctx = ctx
	b.do(chromedp.Navigate("file://" + path + fragment))
}

func (b *tab) eval(script string) string {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")"))
	must(b, err)
	return value
}

// texts joins the text of the visible elements that match.
func (b *tab) texts(selector string) string {
	b.Helper()
	return b.eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent).join("\n")`, selector))
}

func (b *tab) want(selector string, lines ...string) {
	b.Helper()
	if diff := cmp.Diff(b.texts(selector), strings.Join(lines, "\n")); diff != "" {
		b.Errorf("%s (-got +want):\n%s", selector, diff)
	}
}

func TestPageInABrowser(t *testing.T) {
	testtime.Slow(t)
	browser := startBrowser(t)
	for name, test := range map[string]func(*tab){"filters": filters, "timeline": timeline, "findings": findings, "card and history": cardAndHistory, "hostile text": hostileText, "contrast": contrast} {
		t.Run(name, func(t *testing.T) { test(&tab{T: t, browser: browser}) })
	}
}

func filters(b *tab) {
	const slugs = "tbody th[scope=row] > span"
	r := load(b, report.Options{}, fleet(b))
	for _, c := range []struct{ field, keys, want string }{
		{"text", "LE", "legacy leaky"}, {"text", "why dusty", "dusty"}, {"text", "nothing has this", ""},
		{"verdict", "E", "leaky"}, {"era", "Press b", "dusty legacy"}, {"attention", " ", "dusty legacy leaky"},
	} {
		b.open(r, "")
		b.want(slugs, "dusty", "legacy", "leaky", "sound")
		b.do(chromedp.SendKeys("[name="+c.field+"]", c.keys))
		b.want(slugs, strings.Fields(c.want)...)
		b.want("#shown", fmt.Sprint(len(strings.Fields(c.want)), " of 4 shown"))
	}
	b.open(r, "")
	b.do(chromedp.SendKeys("[name=verdict]", "F"), chromedp.SendKeys("[name=feature]", "w"))
	b.want(slugs, "leaky")
}

func timeline(b *tab) {
	r := load(b, report.Options{}, fleet(b))
	b.open(r, "")
	b.do(chromedp.Click(`[data-key="sound/mcp-stdio"]`))
	b.want(".events code", "sound-cli version → exit 0", "tools/call list", "GET /tickets → 200", "answer to tools/call list", "DNS telemetry.invalid")
	wantText(b, b.texts("dd"), "why sound mcp-stdio")
	b.do(chromedp.KeyEvent(kb.Escape))
	b.want("#title")

	b.open(r, "#legacy/read-only")
	b.want("#title", "legacy · read-only")
	wantText(b, b.texts("#content p"), "generate it again, with press 4.34")
}

func findings(b *tab) {
	root := b.TempDir()
	run := sweep("FAIL execute:FAIL,!purge,+a,?upload", 0)
	run.Features["write-sweep"].Findings[0].File = "f7-write-sweep/execute.json"
	save(b, root, run, "f7-write-sweep/execute.json", `{"faults": [{"problem": "another", "tool": "other"},
		{"problem": "purge was sent", "tool": "acme_execute", "arguments": {"endpoint_id": "purge"}, "vendor_requests": [{"method": "DELETE", "path": "/all", "status": 204}]}]}`,
		"f7-write-sweep/a.jsonl", jsonLines(b, evidence.TranscriptLine{Time: epoch, Dir: "send", Msg: []byte(`{"id":1,"method":"tools/call","params":{"name":"search"}}`)}))
	b.open(load(b, report.Options{}, root), "")
	wantText(b, b.texts("#headline, .causes summary"), "1 finding: 1 critical.", "without being confirmed", "Cure: Make every tool")
	b.do(chromedp.Click(".causes li summary"), chromedp.Click(".causes li a"))
	b.want(`button[data-key="acme/write-sweep"], #verdict, .checks .pill`, "FAIL 2/3", "FAIL 2/3", "FAIL 2/3")
	b.want(".events code", `acme_execute {"endpoint_id":"purge"}`, "DELETE /all → 204")
	wantText(b, b.texts("dd"), "needs a file (1: upload)")
}

func cardAndHistory(b *tab) {
	root := b.TempDir()
	save(b, root, sweep("FAIL execute:FAIL,!a,+b", 0))
	save(b, root, sweep("FAIL execute:FAIL,+a,!b", 1), seenAs(b, helpdesk)...)
	r := load(b, report.Options{}, root)
	b.open(r, "")
	b.do(chromedp.Click(`a[data-key="acme/@card"]`))
	wantText(b, b.texts("#content .card"), "What acme was seen to do", "Deletes tickets")
	b.open(r, "#acme%2f@history")
	b.want(".history td:last-child", "1, 1 new, 1 cured", "1")
}

func hostileText(b *tab) {
	root, text := b.TempDir(), strings.Join(hostile, "")
	run := hostileRun(text)
	run.Slug, run.ReusedFrom = `<img src=x onerror="document.title='owned'">`, ""
	save(b, root, run,
		"f2-mcp-stdio/<img src=x>.txt", text,
		"f2-mcp-stdio/command.json", jsonLines(b, evidence.Command{Argv: []string{text}, Stdout: text}),
		evidence.VendorLog, jsonLines(b, evidence.VendorRequest{Feature: "mcp-stdio", Path: text, BodyHead: text}))
	b.open(load(b, report.Options{}, root), "")
	b.do(chromedp.Click(`button[data-key$="/mcp-stdio"]`))
	b.eval(`document.querySelectorAll("details").forEach(d => d.open = true)`)
	if got := strings.Count(b.texts("pre"), hostile[0]); got < 3 {
		b.Errorf("the text shows in %d records, want all three", got)
	}
	wantText(b, b.texts("#title"), run.Slug)
	got := b.eval(`[document.images.length, document.scripts.length, performance.getEntriesByType("resource").length, document.title == "owned"]`)
	if got != "0,2,0,false" {
		b.Errorf("got images, scripts, requests, changed title = %s; want 0,2,0,false", got)
	}
}

// faintText lists the elements whose text has less than WCAG's contrast of 4.5 against its background.
const faintText = `(() => {
	const light = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4)
		.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
	const behind = (e) => ((c) => c == "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : c)(getComputedStyle(e).backgroundColor);
	return [...document.body.querySelectorAll("*")].filter((e) => e.checkVisibility() && e.firstChild?.nodeType == Node.TEXT_NODE).filter((e) => {
		const ratio = light(getComputedStyle(e).color) / light(behind(e));
		return Math.max(ratio, 1 / ratio) < 4.5;
	}).map((e) => e.cloneNode().outerHTML);
})()`

func contrast(b *tab) {
	r := load(b, report.Options{Slugs: []string{"forgotten"}}, fleet(b))
	r.Judge(gate(b, `"legacy": ["mcp-http"], "sound": ["install"]`), report.Six)
	b.open(r, "#sound/mcp-stdio")
	backgrounds := map[string]bool{}
	for _, scheme := range []string{"dark", "light"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		must(b, err)
		backgrounds[b.eval("getComputedStyle(document.body).backgroundColor")] = true
		if faint := b.eval(faintText); faint != "" {
			b.Errorf("%s: too faint to read: %s", scheme, faint)
		}
	}
	if len(backgrounds) != 2 {
		b.Errorf("got the backgrounds %v, want one for each scheme", backgrounds)
	}
}
