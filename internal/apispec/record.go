package apispec

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strconv"
	"strings"
)

// MaxRecords bounds the records of one collection.
const MaxRecords = 9999

// Envelopes are the keys under which vendors commonly list records.
var Envelopes = strings.Fields("data items results records value entries")

// Collection is the path at which records are listed, below the API's base and with its parameters filled in.
type Collection string

// CollectionOf takes the segments of that path.
func CollectionOf(segments []string) Collection { return Collection("/" + strings.Join(segments, "/")) }

func (c Collection) sum() uint32 { return crc32.ChecksumIEEE([]byte(c)) }

// Number is the nth record's, counted from 1. It fits 32 bits, and is seldom that of another collection's record.
func (c Collection) Number(n int) int { return (10_000+int(c.sum()%200_000))*(MaxRecords+1) + n }

// Tag is the text by which the nth record is traced.
func (c Collection) Tag(marker string, n int) string {
	return fmt.Sprintf("%s-%08x-%04d", marker, c.sum(), n)
}

// Tags finds the tags of a marker in any text.
func Tags(marker string) *regexp.Regexp {
	return compiled(regexp.QuoteMeta(marker) + `-[0-9a-f]{8}-\d{4}`)
}

// Cursor stands for the place after so many records.
func (c Collection) Cursor(records int) string {
	return fmt.Sprintf("cursor-%08x-%d", c.sum(), records)
}

var cursor = regexp.MustCompile(`cursor-[0-9a-f]{8}-(\d+)`)

// FindCursor reads a Cursor anywhere in a text, since clients also hand back the whole URL that held it.
func FindCursor(text string) (records int, found bool) {
	match := cursor.FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	records, err := strconv.Atoi(match[1])
	return records, err == nil
}

// ID spells a record's number as the schema wants it.
func ID(s *Schema, number int) any {
	switch s = s.Flat(); {
	case s.Const != nil:
		return s.Const
	case s.Fixed():
		return s.Choices()[0]
	case s.Kind() == Integer || s.Kind() == Number:
		if s.Allows(number) {
			return number
		}
		return s.Nearest(number % (MaxRecords + 1))
	}
	return s.Text(number, fmt.Sprint(number))
}

var idName = regexp.MustCompile(`^(?i:_?(id|uuid|guid|uid|sid|gid|key|slug|number))$|[_.-](?i:id|uuid|guid)$|[a-z0-9](Id|ID|Uuid|UUID|Guid)$`)

// NamesID reports whether a property or a parameter of that name holds an id.
func NamesID(name string) bool { return idName.MatchString(name) }
