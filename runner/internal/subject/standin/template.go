package standin

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// placeholders let a profile give the shape of a credential whose name does not.
var placeholders = map[string]shape{
	"{{secret}}":  textOf(alphanumeric),
	"{{hex}}":     textOf(hexDigits),
	"{{uuid}}":    uuid,
	"{{jwt}}":     jwt,
	"{{ec-key}}":  ecKey,
	"{{rsa-key}}": rsaKey,
}

var templatePart = regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(Placeholders()), ", ", "|"))

// Placeholders lists, for a message, what Draw replaces in a credential's Value.
func Placeholders() string { return strings.Join(slices.Sorted(maps.Keys(placeholders)), ", ") }

// FixedText returns a value without its placeholders, and whether it had any.
func FixedText(value string) (text string, drawn bool) {
	text = templatePart.ReplaceAllString(value, "")
	return text, text != value
}

func (d *drawer) fill(name, template string) (value string, err error) {
	value = templatePart.ReplaceAllStringFunc(template, func(placeholder string) string {
		part, partErr := placeholders[placeholder](d, name)
		err = errors.Join(err, partErr)
		return part
	})
	return value, err
}
