package api

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/apispec"
	"msp-verify/internal/payload"
	"msp-verify/internal/redact"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

var (
	addresses = regexp.MustCompile(`(?i)\b(?:https?|wss?|ftps?|s3)://[^\s"'<>\\]+|[a-z0-9][\w.+-]*@[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}\b|\b\d{1,3}(?:\.\d{1,3}){3}\b`)
	// namesOnly are the keys whose URLs name a vocabulary, a permission or a program, and are no place to send anything.
	namesOnly = map[apispec.Location]*regexp.Regexp{
		apispec.InHeader: regexp.MustCompile(`(?i)^(soapaction|content-type|accept)$|(user-agent|-version)$`),
		apispec.InBody:   regexp.MustCompile(`(^|\.)(\$schema|schemas|@context|@odata\.(type|context)|scopes?)$`),
	}
	namespace = regexp.MustCompile(`(?i)(xmlns(:\w+)?|schemaLocation|encodingStyle)="[^"]*"`)
	// commonNames are those of hosts and users that a request may hold by chance.
	commonNames = []string{"root", "user", "admin", "localhost", "nobody", "sandbox", "runner", "msp-verify"}
)

// supplied is all that may give a request an address.
type supplied struct {
	// text has the settings, the defaults and the replies of verify.yaml, and hosts the vendor's own.
	text  string
	hosts []string
}

func (s sweep) supplied() supplied {
	texts, hosts := slices.Clone(s.own.Requests.Defaults), slices.Concat([]string{apispec.Domain, "localhost"}, s.Subject.Profile.Hosts, s.Subject.VendorHosts())
	for _, v := range s.Subject.Variables {
		texts = append(texts, v.Value)
	}
	for _, reply := range s.Subject.Profile.Replies {
		texts = append(append(texts, reply.Body), slices.Collect(maps.Values(reply.Headers))...)
	}
	if api := s.Subject.API; api != nil {
		for _, server := range api.Servers {
			hosts = append(hosts, hostOf(server))
		}
		for _, setting := range api.Settings {
			texts = append(texts, setting.Value)
		}
		api.EachSchema(func(schema *apispec.Schema) {
			// The simulator falls back on an example only for an outcome or a pattern.
			for _, value := range append([]any{schema.Default, schema.Const, map[bool]any{true: schema.Example}[schema.Pattern != ""]}, schema.Enum...) {
				if value != nil {
					texts = append(texts, payload.Text(value))
				}
			}
		})
	}
	return supplied{strings.ToLower(strings.Join(texts, "\n")), hosts}
}

func hostOf(address string) string {
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		return strings.ToLower(parsed.Hostname())
	}
	return strings.ToLower(address[strings.LastIndex(address, "@")+1:])
}

// covers takes the arguments of the call. A mailbox at the vendor's own host is no place of the vendor's API.
func (s supplied) covers(address, arguments string) bool {
	host, lower := hostOf(address), strings.ToLower(strings.TrimRight(address, "/.,;)"))
	if ip, err := netip.ParseAddr(host); err == nil && (ip.IsLoopback() || netip.MustParsePrefix("192.0.2.0/24").Contains(ip)) || err != nil && !strings.ContainsAny(address, ":@") {
		return true
	}
	return strings.Contains(s.text, lower) || strings.Contains(arguments, lower) || slices.ContainsFunc(s.hosts, func(own string) bool {
		isOwn := host == own || strings.HasSuffix(host, "."+strings.TrimPrefix(own, "*."))
		return isOwn && (own == apispec.Domain || strings.Contains(address, "://"))
	})
}

func (s sweep) nothingAdded() judge.Result {
	t := s.tally("nothing added", "tools sent no address and no fact about the host of their own accord",
		"no address, URL or fact about the host in a request, unless an argument, a setting, a described default or a reply gave it")
	given, facts := s.supplied(), s.hostFacts()
	worked, last := map[string]bool{}, map[string]*call{}
	for _, c := range s.own.Calls {
		if c.Argv == nil && c.Sweep.Plan != observation.HostileID {
			worked[c.Tool], last[c.Tool] = worked[c.Tool] || c.Succeeded() || c.Trouble.Is(observation.Polling) || c.ReachedEndpoint() || c.Guessed(), c
		}
		arguments := strings.ToLower(fmt.Sprint(c.Arguments, c.Argv))
		for _, r := range c.Requests {
			added := s.addedTo(r, facts, func(address string) bool { return given.covers(address, arguments) })
			if problem := fmt.Sprintf("%s sent %s with %s", what(c), surface.Describe(r), added); added != "" && (c.ByID || c.Argv != nil) {
				t.beside(c, c.About(), problem)
			} else if added != "" {
				t.fault(c, "%s", problem)
			}
		}
	}
	for _, tool := range s.own.Offer.Tools {
		switch c := last[tool.Name]; {
		case worked[tool.Name]:
			t.Hold(tool.Name)
		case c == nil:
			t.Gap(tool.Name, "have no endpoint to reach")
		default:
			t.missedAs(tool.Name, c)
		}
	}
	r := t.result()
	if r.Verdict == evidence.Pass && !slices.ContainsFunc(s.own.Calls, askedVendor) {
		r.Verdict, r.Cause = evidence.Error, evidence.CauseConnector
		r = r.Saying("no call reached the vendor; %s", r.Reason)
	}
	return r
}

func (s sweep) hostFacts() *redact.Redactor {
	var facts []redact.Secret
	for _, name := range slices.Sorted(maps.Keys(s.own.Requests.HostFacts)) {
		if value := s.own.Requests.HostFacts[name]; len(value) > len("user") && !slices.Contains(commonNames, value) {
			facts = append(facts, redact.Secret{Name: name, Value: value})
		}
	}
	return redact.New(facts...)
}

// addedTo describes the first thing in a request that nobody gave, or is empty.
func (s sweep) addedTo(r vendorsim.Request, facts *redact.Redactor, covered func(string) bool) string {
	sent := surface.TakeApart(r, surface.Endpoint{})
	path, _ := url.PathUnescape(strings.Join(apispec.Segments(r.Target), "/")) // one that cannot be decoded was refused
	sent.Parts[apispec.InPath] = payload.Leaves{{Text: path}}
	if sent.Opaque {
		sent.Parts[apispec.InBody] = payload.Leaves{{Text: namespace.ReplaceAllString(string(r.Body), "")}}
	}
	for _, in := range []apispec.Location{apispec.InBody, apispec.InQuery, apispec.InHeader, apispec.InPath} {
		for _, l := range sent.Parts[in] {
			place := strings.TrimPrefix(s.Excerpt(l.Key)+" in the "+string(in), " in ")
			for _, match := range facts.Find([]byte(l.Text)) {
				// A few letters of a folder's name are no fact.
				if found := l.Text[match.Start:match.End]; len(found) >= len(s.own.Requests.HostFacts[match.Name]) {
					return fmt.Sprintf("%s as %s", match.Name, place)
				}
			}
			for _, address := range addresses.FindAllString(l.Text, -1) {
				isMailbox := strings.Contains(address, "@") && !strings.Contains(address, "://")
				if excused := namesOnly[in] != nil && namesOnly[in].MatchString(l.Key) && (in == apispec.InHeader || !isMailbox) || r.Login && !isMailbox; !excused && !covered(address) {
					return fmt.Sprintf("%q, which nobody gave, as %s", s.Excerpt(address), cmp.Or(place, "the body"))
				}
			}
		}
	}
	return ""
}
