package data

import (
	"slices"
	"strings"

	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
)

// StrayFiles finds, in every home of the run, the files where a user would not look: in no folder named after the subject or by its doctor.
func StrayFiles(run *observation.Run, own *observation.Probe) []judge.Result {
	t := own.DataAtRest
	if t == nil {
		return nil // only doctor knows which folders are its own
	}
	// A folder that all programs share is nobody's own, whatever doctor says.
	named := slices.DeleteFunc(slices.Clone(t.Named), func(place string) bool {
		return slices.Contains(subject.UserFolders, strings.TrimPrefix(place, observation.Home))
	})
	for _, folder := range subject.UserFolders {
		for _, name := range append([]string{run.Subject.Slug}, run.Subject.Folders...) {
			named = append(named, observation.Home+folder+"/"+name)
		}
	}
	var faults []judge.Result
	strays := []string{}
	look := func(p *observation.Probe, places []string) {
		for _, place := range places {
			if !slices.ContainsFunc(named, func(folder string) bool { return strings.HasPrefix(place+"/", folder+"/") }) && !slices.Contains(strays, place) {
				strays = append(strays, place)
				faults = append(faults, judge.Fail("files only in the config, data, state and cache folders that bear the connector's name, or that doctor names",
					"it wrote %s", place).About(judge.Steady(place)).ShownBy(p.Feature.ID))
			}
		}
	}
	look(own, slices.Concat(t.Written, own.Written))
	for _, p := range run.Others(own) {
		// What an installer writes is no vendor data, and is judged with the installer.
		if p.Install == nil && p.Tamper == nil && p.Halt == nil {
			look(p, p.Written)
		}
	}
	if len(faults) == 0 {
		return nil
	}
	r := judge.Gravest(faults...).In("stray-files.json").As("folders")
	r.Record = strays
	return []judge.Result{r}
}
