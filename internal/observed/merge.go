package observed

import (
	"cmp"
	"maps"
	"slices"

	"msp-verify/internal/pick"
)

// Key is the same for an action in every run that shows it.
func (a Action) Key() string { return a.Request + " " + string(a.Verb) }

// Merge joins the records of runs that drove the same files, the newest first. Its lists are sorted, and name nothing twice.
func Merge(records ...Record) Record {
	all := Record{FormatVersion: FormatVersion, LookUpsSeen: true}
	actions, credentials := map[string]Action{}, map[string]Credential{}
	for _, r := range records {
		theirs := r.lists()
		for i, list := range all.lists() {
			*list = union(*list, *theirs[i])
		}
		all.LookUpsSeen, all.Traced, all.Purge = all.LookUpsSeen && r.LookUpsSeen, all.Traced || r.Traced, cmp.Or(all.Purge, r.Purge)
		all.Version = cmp.Or(all.Version, r.Version)
		for _, a := range r.Actions {
			// A run that did not try a change unconfirmed says nothing against one that did.
			if was := actions[a.Key()].Waits; was == Never || was == Always && a.Waits == Unknown {
				a.Waits = was
			}
			actions[a.Key()] = a
		}
		for _, c := range r.Credentials {
			was := credentials[c.Name]
			credentials[c.Name] = Credential{
				Name: c.Name, SentIn: union(was.SentIn, c.SentIn), Elsewhere: was.Elsewhere || c.Elsewhere, Printed: was.Printed || c.Printed,
				Files: union(was.Files, c.Files), Programs: union(was.Programs, c.Programs), Hosts: union(was.Hosts, c.Hosts),
			}
		}
	}
	all.Untried, all.UntriedWrites = Without(all.Untried, all.Tried), Without(all.UntriedWrites, all.Tried)
	for _, key := range slices.Sorted(maps.Keys(actions)) {
		all.Actions = append(all.Actions, actions[key])
	}
	for _, name := range slices.Sorted(maps.Keys(credentials)) {
		all.Credentials = append(all.Credentials, credentials[name])
	}
	return all
}

func (r *Record) lists() []*[]string {
	return []*[]string{
		&r.Settings, &r.Local, &r.Stores, &r.Tried, &r.Untried, &r.UntriedWrites, &r.VendorHosts, &r.VendorVariables, &r.Hosts,
		&r.Programs, &r.Connections, &r.OutsideWrites, &r.Decoys, &r.Files,
	}
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// Without picks the names that are not among the others.
func Without(names, others []string) []string {
	among := map[string]bool{}
	for _, name := range others {
		among[name] = true
	}
	return pick.Only(names, func(name string) bool { return !among[name] })
}
