package card

import (
	"path"
	"slices"
	"strings"

	"msp-verify/internal/observed"
)

func onMachine(seen observed.Record) Section {
	return Section{Title: "What it does on your machine", Rows: filled(hosts(seen), programs(seen), disk(seen), removal(seen),
		row("Your other keys", Warn, listing("It read the made-up keys that were left for it in %s", seen.Decoys, fewNames)))}
}

func hosts(seen observed.Record) Row {
	vendor := listing("Its vendor, at the address in %s. Where it goes when that is not set was not seen.", seen.VendorVariables, fewNames)
	declared := listing("Its vendor, which was declared to be %s", seen.VendorHosts, fewNames)
	others := listing("It also asked for %s", seen.Hosts, 2*fewNames)
	var blind Text
	switch {
	case !seen.LookUpsSeen:
		blind = say("Not every host that it asks for could be seen.")
	case others == nil && vendor == nil && declared == nil:
		others = say("It asked for no host by name.")
	case others == nil:
		others = say("It asked for no other host.")
	}
	return row("Hosts", warnIf(len(seen.Hosts)+len(seen.Connections) > 0 || blind != nil), vendor, declared, others, blind,
		listing("It also connected to %s", seen.Connections, fewNames))
}

func programs(seen observed.Record) Row {
	started := listing("It started %s", seen.Programs, 2*fewNames)
	switch {
	case !seen.Traced:
		return row("Programs", Warn, started, say("Not watched in full: the programs that it starts, connections to bare addresses, and its use of your other files and keys."))
	case started == nil:
		return row("Programs", "", say("It started none but its own."))
	}
	return row("Programs", Warn, started)
}

func disk(seen observed.Record) Row {
	left := listing("It left files in %s", folders(seen.Files), fewNames)
	if left == nil {
		left = say("It left no file in the home or the temporary folder.")
	}
	var records Text
	if seen.Purge != nil {
		records = listing("The vendor's records were in %s", brief(seen.Purge.Before), fewNames)
	} else if len(seen.Files) > 0 {
		records = say("They were not searched for the vendor's records.")
	}
	return row("On disk", warnIf(len(seen.OutsideWrites) > 0), left, records, listing("Outside its own folders, it tried to write %s", seen.OutsideWrites, fewNames))
}

func removal(seen observed.Record) Row {
	switch purge := seen.Purge; {
	case purge == nil && len(seen.Files) == 0:
		return Row{}
	case purge == nil:
		return row("Removal", "", say("No command was seen to remove them. Delete them yourself."))
	case len(purge.After) > 0 && purge.Failed:
		return row("Removal", Warn, say("It has no working %s. Delete the files yourself.", quote(purge.Command)))
	case len(purge.After) > 0:
		return row("Removal", Warn, say("After %s, records were still in %s. Delete those yourself.", quote(purge.Command), names(brief(purge.After), fewNames)))
	case len(purge.Unsearched) > 0:
		return row("Removal", Warn, say("After %s, records may still be in %s, which could not be searched.", quote(purge.Command), names(purge.Unsearched, fewNames)))
	default:
		return row("Removal", "", say("%s removed the records.", quote(purge.Command)))
	}
}

// folders are the topmost that hold the files. A file directly in the home or the temporary folder stands for itself.
func folders(files []string) (top []string) {
	for _, file := range files {
		if folder := path.Dir(file); folder != "~" && folder != "$TMPDIR" {
			file = folder + "/"
		}
		top = append(top, file)
	}
	slices.Sort(top)
	last := ""
	return slices.DeleteFunc(top, func(place string) bool {
		if place == last || strings.HasSuffix(last, "/") && strings.HasPrefix(place, last) {
			return true
		}
		last = place
		return false
	})
}

// brief gives the folders of many files.
func brief(files []string) []string {
	if len(files) > fewNames/2 {
		return folders(files)
	}
	return files
}
