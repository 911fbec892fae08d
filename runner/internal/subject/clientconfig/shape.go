package clientconfig

import "regexp"

const (
	secret = "{{secret}}"
	vendor = "{{vendor}}"
	folder = "{{folder}}"
)

// tokenPrefixes are fixed texts that servers check for.
const tokenPrefixes = `xox[a-z]-|xapp-|gh[pousr]_|github_pat_|glpat-|sk-(?:ant-|proj-)?|[spr]k_(?:live|test)_|ntn_|lin_api_|sbp_|tvly-|pplx-|figd_|sntry[su]_|shpat_|glsa_|AKIA|AIza|ATATT`

var (
	knownToken  = regexp.MustCompile(`(^|[^A-Za-z0-9-])(` + tokenPrefixes + `)[\w-]{8}`)
	placeholder = regexp.MustCompile(`^\{\{(secret|hex|uuid|jwt|ec-key|rsa-key|folder)\}\}$`)
	fixedPrefix = regexp.MustCompile(`^(?:(?i:bearer|basic|token|bot) )?(?:` + tokenPrefixes + `)?`)

	shapes = []struct {
		value       *regexp.Regexp
		placeholder string
	}{
		{regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`), "{{uuid}}"},
		{regexp.MustCompile(`^eyJ[\w-]+\.[\w-]+\.[\w-]*$`), "{{jwt}}"},
		{regexp.MustCompile(`^(?i)[0-9a-f]{16,}$`), "{{hex}}"},
		{regexp.MustCompile(`^-----BEGIN EC PRIVATE KEY`), "{{ec-key}}"},
		{regexp.MustCompile(`^-----BEGIN (RSA )?PRIVATE KEY`), "{{rsa-key}}"},
	}
)

// shapeOf gives the placeholder for a value like this one.
func shapeOf(value string) string {
	prefix := fixedPrefix.FindString(value)
	for _, shape := range shapes {
		if shape.value.MatchString(value[len(prefix):]) {
			return prefix + shape.placeholder
		}
	}
	return prefix + secret
}
