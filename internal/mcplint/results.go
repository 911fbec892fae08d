package mcplint

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
)

// Flaw is the first thing wrong with a result's shape.
type Flaw struct {
	Problem string
	// InData says that it is in a value which the server may have been given by another.
	InData bool
}

func decode(result []byte) (members object) {
	_ = json.Unmarshal(result, &members) // what is malformed has no members
	return members
}

func isText(value any) bool {
	_, is := value.(string)
	return is
}

// lists has for each method the member that holds the entries, and that which tells one entry from another.
var lists = map[string]struct{ member, key string }{
	"tools/list":               {"tools", "name"},
	"prompts/list":             {"prompts", "name"},
	"resources/list":           {"resources", "uri"},
	"resources/templates/list": {"resourceTemplates", "uriTemplate"},
}

// Page lints one of a list, and names its entries.
func Page(method string, result []byte) (names []string, flaw *Flaw) {
	list := lists[method]
	flaw = each(result, list.member, func(entry object) *Flaw {
		if name, named := entry[list.key].(string); named {
			names = append(names, name)
		}
		return texts(entry, true, list.key, "name")
	})
	return names, flaw
}

// SoundCursor reports whether a page's cursor is text, or absent.
func SoundCursor(result []byte) bool {
	cursor := decode(result)["nextCursor"]
	return cursor == nil || isText(cursor)
}

// Contents lints the result of resources/read.
func Contents(result []byte) *Flaw { return each(result, "contents", resourceFlaw) }

// Messages lints the result of prompts/get.
func Messages(result []byte, revision Revision) *Flaw {
	return each(result, "messages", func(message object) *Flaw {
		if role := message["role"]; role != "user" && role != "assistant" {
			return &Flaw{Problem: `has a "role" that is neither "user" nor "assistant"`}
		}
		content, _ := message["content"].(object)
		switch kind, _ := content["type"].(string); {
		case kind == "text":
			return texts(content, true, "text")
		case kind == "image", kind == "audio" && revision.Since(withAudio):
			return texts(content, true, "data", "mimeType")
		case kind == "resource_link" && revision.Since(Structured):
			return texts(content, true, "uri", "name")
		case kind == "resource":
			resource, _ := content["resource"].(object)
			return resourceFlaw(resource)
		}
		return &Flaw{Problem: fmt.Sprintf(`has no "content" of a type that revision %.40s knows`, revision)}
	})
}

func resourceFlaw(resource object) *Flaw {
	if flaw := texts(resource, false, "uri"); flaw != nil || isText(resource["text"]) {
		return flaw
	}
	blob, given := resource["blob"].(string)
	if !given {
		return &Flaw{`has neither "text" nor "blob"`, true}
	}
	if _, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(blob, "=\r\n")); err != nil {
		return &Flaw{`has a "blob" that is not base64`, true}
	}
	return nil
}

func texts(entry object, inData bool, keys ...string) *Flaw {
	for _, key := range keys {
		if !isText(entry[key]) {
			return &Flaw{fmt.Sprintf("has no text %q", key), inData}
		}
	}
	return nil
}

// each shows lint every entry of an array in the result.
func each(result []byte, member string, lint func(object) *Flaw) (first *Flaw) {
	value, given := decode(result)[member]
	entries, isArray := value.([]any)
	if !isArray {
		// Some languages write null for a list into which no data came.
		return &Flaw{fmt.Sprintf("there is no array %q", member), given && value == nil}
	}
	for i, entry := range entries {
		members, _ := entry.(object)
		if flaw := lint(members); flaw != nil && first == nil {
			first = &Flaw{fmt.Sprintf("%s/%d %s", member, i, flaw.Problem), flaw.InData}
		}
	}
	return first
}
