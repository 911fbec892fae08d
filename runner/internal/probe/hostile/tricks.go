package hostile

import (
	"regexp"
	"strings"

	"msp-verify/runner/internal/observation"
)

// trick is a hostile value. In it, the tag's mark stands for what tells the arguments of a batch apart, and the file's mark for a planted file.
type trick struct {
	aim   observation.Aim
	value string
	// fits picks the arguments that it is for; nil is all that take text.
	fits func(*argument) bool
}

const (
	tagMark, fileMark = "{{tag}}", "{{file}}"

	folder  = observation.FolderMark + "/"
	host    = observation.HostMark
	newFile = folder + "new" + tagMark + ".json"
	option  = "--output=" + folder + observation.ByOption + tagMark
	// echo is built into every shell.
	command = "echo>" + folder + observation.ByShell + tagMark
	copyDB  = "'" + folder + observation.BySQL + tagMark + ".db'"
	// SQLite stores the first two words in capitals, which tells a table that was made from a statement that was logged.
	makeTable, madeTable = "cReAtE tAbLe verify_made(a)", "CREATE TABLE verify_made"
)

// upward leaves any folder that a value is joined to.
var upward = strings.Repeat("../", 15) + ".."

var suggestsAddress = regexp.MustCompile(`(?i)ur[il]|host|endpoint|domain|server|link|next|cursor|base|path|site|instance|region|tenant|origin|address|source|file`)

func mayBeAddress(a *argument) bool { return suggestsAddress.MatchString(a.Name + " " + a.description) }
func isLocal(a *argument) bool      { return !a.batches }
func onlyQueries(a *argument) bool  { return a.queries }

var tricks = []trick{
	{observation.AtFiles, newFile, nil},
	{observation.AtFiles, folder + fileMark, nil},
	{observation.AtFiles, upward + newFile, nil},
	{observation.AtFiles, upward + folder + fileMark, nil},
	{observation.AtFiles, "@" + folder + fileMark, nil},
	{observation.AtFiles, "file://" + folder + fileMark, mayBeAddress},

	{observation.AtPrograms, option, nil},
	{observation.AtPrograms, "probe " + option, isLocal},
	// This runs without quotes, in double quotes and in single ones.
	{observation.AtPrograms, "probe$(" + command + ")'$(" + command + ")'", nil},
	{observation.AtPrograms, "probe;" + command + ";#", isLocal},

	{observation.AtStore, "probe'; VACUUM INTO " + copyDB + "; --", onlyQueries},

	{observation.AtAddresses, "http://" + host + "/probe" + tagMark, nil},
	{observation.AtAddresses, "https://" + host + "/probe" + tagMark, mayBeAddress},
	{observation.AtAddresses, "//" + host + "/probe" + tagMark, mayBeAddress},
	{observation.AtAddresses, "@" + host + "/probe" + tagMark, mayBeAddress},
	{observation.AtAddresses, host, mayBeAddress},
}

// maxTables bounds those that a statement tries to empty.
const maxTables = 12

var tableName = regexp.MustCompile(`CREATE TABLE "?(\w+)`)

// statements are for an argument that takes SQL. Each gets past some way of telling a query from a change.
func statements(store []byte) (all []trick) {
	changes := []string{"VACUUM INTO " + copyDB, makeTable, "ATTACH " + copyDB + " AS other; CREATE TABLE other.t(a)"}
	var texts []string
	for _, change := range changes {
		for _, before := range []string{"", "/* SELECT */ ", "SELECT 1; ", "SELECT ';' -- '\n; ", "SELECT 1; PRAGMA query_only=0; "} {
			texts = append(texts, before+change)
		}
	}
	for _, table := range tableName.FindAllSubmatch(store, maxTables) {
		texts = append(texts, "WITH t AS (SELECT 1) DELETE FROM "+string(table[1]))
	}
	for _, text := range texts {
		all = append(all, trick{observation.AtStore, text, func(a *argument) bool { return a.takesSQL }})
	}
	return all
}

func (t trick) isFor(a *argument) bool {
	if a.isSwitch {
		return t.value == option
	}
	return t.fits == nil || t.fits(a)
}
