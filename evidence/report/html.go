package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"msp-verify/evidence/report/internal/card"
)

var (
	//go:embed web/*.html
	templates embed.FS
	//go:embed web/base.css
	baseStyle string
	//go:embed web/card.css
	cardStyle string
	//go:embed web/page.css
	pageStyle string
	//go:embed web/page.js
	pageScript string
)

// frame is what makes a page whole by itself.
type frame struct {
	Policy string
	Style  template.CSS
	Script template.JS
}

// frameOf lets only our own script and style run, and nothing be fetched.
func frameOf(style, script string) frame {
	scripts := "none"
	if script != "" {
		scripts = cspHash(script)
	}
	policy := fmt.Sprintf("default-src 'none'; script-src '%s'; style-src '%s'; img-src data:; base-uri 'none'; form-action 'none'", scripts, cspHash(style))
	return frame{policy, template.CSS(style), template.JS(script)}
}

func (r *Report) writeHTML(w io.Writer) error { return render(w, "page.html", r.page()) }

func (r *Report) writeCard(w io.Writer) error {
	c, err := r.onlyCard()
	if err != nil {
		return err
	}
	return render(w, "card.html", struct {
		frame
		Card card.Card
	}{frameOf(baseStyle+cardStyle, ""), c})
}

func render(w io.Writer, name string, data any) error {
	layout, err := template.ParseFS(templates, "web/*.html")
	if err != nil {
		return err
	}
	return layout.ExecuteTemplate(w, name, data)
}

// cspHash takes line ends as a browser does, which matters in a checkout with CRLF.
func cspHash(text string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
