package claudesettings

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

// Deny adds each rule that permissions.deny lacks. It reports whether the file changed.
func Deny(path string, rules ...string) (bool, error) {
	return edit(path, func(d *document) error {
		for _, rule := range rules {
			at, missing, err := d.find("permissions", "deny")
			switch {
			case err != nil:
			case len(missing) > 0:
				err = d.add(at, missing, []string{rule})
			case !at.IsArray():
				err = fmt.Errorf("%s: permissions.deny must be a JSON list; mend the file, which was left as it is", d.name)
			case !slices.ContainsFunc(at.Array(), func(have gjson.Result) bool { return have.Str == rule }):
				err = d.add(at, nil, rule)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
