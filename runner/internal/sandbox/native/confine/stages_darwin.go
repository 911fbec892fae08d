package confine

import "os"

func stageFor(entry string) (func() error, bool) {
	return func() error { return becomeAgent(os.Args[0], os.Environ()) }, entry == Plain
}
