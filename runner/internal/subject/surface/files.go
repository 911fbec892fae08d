package surface

import (
	"fmt"
	"regexp"
)

// ImageFile names a picture of one pixel.
const ImageFile = "probe.png"

const pixel = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x06\x00\x00\x00\x1f\x15\xc4\x89" +
	"\x00\x00\x00\rIDATx\xdac\xfc\xcf\xc0P\x0f\x00\x04\x85\x01\x80\x84\xa9\x8c!\x00\x00\x00\x00IEND\xaeB`\x82"

// KeyedFile names a file of JSON, and so of YAML too, that has an object under the key.
func KeyedFile(key string) string { return "probe-with-" + key + ".json" }

var keyedFile = regexp.MustCompile(`probe-with-(\w+)\.json|` + regexp.QuoteMeta(ImageFile))

// InputFiles has the content of each such file that a text, or a call's arguments, name.
func InputFiles(naming any) map[string][]byte {
	files := map[string][]byte{}
	for _, match := range keyedFile.FindAllStringSubmatch(fmt.Sprint(naming), -1) {
		if files[match[0]] = fmt.Appendf(nil, `{%q: {"probe": {}}}`, match[1]); match[0] == ImageFile {
			files[match[0]] = []byte(pixel)
		}
	}
	return files
}
