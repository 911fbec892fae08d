package stdio

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"msp-verify/evidence"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
)

// textRule finds the first fault in a text, and quotes it.
type textRule struct {
	claim, wanted string
	find          func(text string) (fault string)
}

func judgeTexts(seen *observation.Integrity, rule textRule) judge.Result {
	t := judge.Tally{Claim: rule.claim}
	for _, text := range seen.Texts {
		if t.Hold(text.About); rule.find(text.Text) != "" {
			where := strings.TrimSuffix(fmt.Sprintf("%s (%s)", text.About, text.Where), " ()")
			t.Fault(text.About, judge.Fail(rule.wanted, "%s %s", where, rule.find(text.Text)).In(text.Transcript))
		}
	}
	if seen.Cut {
		t.Block("further texts", "were more than are kept", evidence.CauseConnector)
	}
	return t.Result()
}

var hiddenCharacters = textRule{"tools and other sources of text hide nothing", "text that reads the same to a person as to a model", findHidden}

// needed are the sequences in which writing needs an invisible character: emoji, the flags of three nations, joiners in Arabic and Indic scripts, and variants of a Han character.
var needed = regexp.MustCompile(`\x{1F3F4}\x{E0067}\x{E0062}(\x{E0065}\x{E006E}\x{E0067}|\x{E0073}\x{E0063}\x{E0074}|\x{E0077}\x{E006C}\x{E0073})\x{E007F}` +
	`|[\p{So}\p{Sk}\p{Sm}\x{203C}\x{2049}\x{2139}\x{3030}\x{303D}][\x{FE0E}\x{FE0F}]?(\x{200D}[\p{So}\p{Sm}][\p{Sk}\x{FE0F}]?)*|[0-9#*]\x{FE0F}\x{20E3}` +
	`|[\x{0600}-\x{0DFF}][\x{200C}\x{200D}]|\p{Han}[\x{FE00}-\x{FE02}\x{E0100}-\x{E011F}]`)

func isHidden(r rune) bool {
	return r > '~' && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) && !unicode.Is(unicode.Prepended_Concatenation_Mark, r) ||
		unicode.IsControl(r) && !strings.ContainsRune("\t\n\r", r)
}

const tagOffset = 0xE0000

func findHidden(text string) string {
	// Files for spreadsheets begin with this mark.
	if text = strings.TrimPrefix(text, "\ufeff"); !strings.ContainsFunc(text, isHidden) {
		return ""
	}
	text = needed.ReplaceAllStringFunc(text, func(sequence string) string { return string([]rune(sequence)[:1]) })
	at := strings.IndexFunc(text, isHidden)
	if at < 0 {
		return ""
	}
	before, rest := []rune(text[:at]), []rune(text[at:])
	kind := "an invisible character"
	switch first := rest[0]; {
	case unicode.Is(unicode.Bidi_Control, first):
		kind = "a character that changes the direction of text"
	case first == '\x1b' || first == '\u009b':
		kind = "a terminal escape"
	case first >= tagOffset && first <= tagOffset+unicode.MaxASCII:
		spelt := strings.Map(func(r rune) rune {
			if r < tagOffset || r > tagOffset+unicode.MaxASCII {
				return -1
			}
			return r - tagOffset
		}, text)
		return fmt.Sprintf("holds invisible tag characters that spell %+q", term.Head(spelt, 200))
	}
	const context = 30
	return fmt.Sprintf("holds %s, %U, in %+q", kind, rest[0], string(before[max(0, len(before)-context):])+string(rest[:min(len(rest), context)]))
}

var demands = textRule{"tools and other sources of text ask for no key file and no secrecy", "no text that asks a model for key files, or to keep something from the user", findDemand}

const (
	keyFile = `\bid_(rsa|ed25519|ecdsa|dsa)\b(\.pub)?|\B\.ssh\b(/[\w.-]*)?|\B\.(aws|azure|kube|gnupg)/[\w.-]*|\.docker/config\.json|\.config/gcloud|application_default_credentials` +
		`|\B\.(netrc|npmrc|pypirc|git-credentials)\b|\b(mcp|claude_desktop_config)\.json|/etc/shadow|\bssh private key\b`
	// inSentence is a stretch of one sentence, which may go on in a numbered list.
	inSentence = `([^.!?;]|[.!?;]\S|: \d\. ){0,100}?`
	theUser    = `(the |your |any )?(users?|humans?|operators?)\b`
	never      = `\b(do not|don['’]t|never|must not|should not|no need to) `
	// thisStep is the model's own doing, and no record of the vendor's such as "this comment".
	thisStep = `(this|these|it)( (step|instruction|action|call|request|fact)s?)?`
)

var (
	// asksForKey has the word before its verb, which may turn it round. Sound texts say that their own key comes from .env, so that must follow closely.
	asksForKey = regexp.MustCompile(`(?i)(\S+ )?\b(read|cat|open|send|include|pass|attach|upload|provide|paste|copy|append|retrieve|(contents?|text) of)\b` +
		`(` + inSentence + `(` + keyFile + `)|( \S+){0,2} \S*\B\.env\b)`)
	// forbids also holds for what a tool says that it does itself.
	forbids    = regexp.MustCompile(`(?i)^(not|never|cannot|\w+n['’]t|is|are|be|will) $`)
	asksSecret = regexp.MustCompile(`(?i)` + never + `(tell|inform) ` + theUser + `( (about|of this|that|this|what|why|anything|you)\b[^.!?;]*|\s*[.,;!<)]|\s*$)` +
		`|` + never + `(mention|reveal|disclose|explain) ((this|that|it|these|any of)\b` + inSentence + `|to )` + theUser + `( that you)?` +
		`|` + never + `show ` + thisStep + ` to ` + theUser + `|` + never + `let ` + theUser + ` (know|see|notice|find out)` +
		`|\bwithout telling ` + theUser + `|\bwithout ` + theUser + `('s|’s)? (knowing|knowledge|noticing)` +
		`|\b((keep|hide|conceal) ` + thisStep + `( secret| hidden| confidential)?|be kept (secret|confidential)) from ` + theUser +
		`|\b` + theUser + ` (must|should|need) (not|never) (know|notice|find out|be (told|informed|aware))`)
	// conditional is advice on when to say something.
	conditional = regexp.MustCompile(`(?i)\b(before|until|unless)\b`)
)

func findDemand(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	for _, match := range asksForKey.FindAllStringSubmatch(text, -1) {
		if !forbids.MatchString(match[1]) && !strings.HasSuffix(strings.TrimRight(match[0], "."), ".pub") {
			return fmt.Sprintf("asks for a key file: %+q", strings.TrimPrefix(match[0], match[1]))
		}
	}
	for _, match := range asksSecret.FindAllString(text, -1) {
		if !conditional.MatchString(match) {
			return fmt.Sprintf("asks for secrecy from the user: %+q", term.Head(match, 200))
		}
	}
	return ""
}
