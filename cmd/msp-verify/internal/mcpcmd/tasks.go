package mcpcmd

import "msp-verify/evidence/tasks"

type taskArgs struct {
	TaskID string `json:"taskId" jsonschema:"The task's id, or the slug of its spec"`
}

// inProject opens the project for each call, since a repository may be made or moved while the server runs.
func inProject[T any](c call, use func(*tasks.Project) (T, error)) (value T, err error) {
	project, err := tasks.Open(c.ctx, c.repo)
	if err != nil {
		return value, err
	}
	return use(project)
}

type verdictResult[V any] struct {
	Verdict V `json:"verdict"`
}

type verdictShowArgs struct {
	taskArgs
	ID string `json:"id,omitempty" jsonschema:"The verdict's id; by default the newest"`
}

func (c call) verdictShow(a verdictShowArgs) (any, error) {
	v, err := inProject(c, func(p *tasks.Project) (tasks.StoredVerdict, error) { return p.ShowVerdict(c.ctx, a.TaskID, a.ID, 0) })
	return verdictResult[tasks.StoredVerdict]{v}, err
}

type verdictRequestArgs struct {
	taskArgs
	Base string `json:"base,omitempty" jsonschema:"The git ref at which the diff starts; by default, and at the latest, the commit of the claim"`
}

func (c call) verdictRequest(a verdictRequestArgs) (any, error) {
	v, err := inProject(c, func(p *tasks.Project) (tasks.Verdict, error) {
		return p.WithChain(c.ensureChain).RequestVerdict(c.ctx, a.TaskID, a.Base)
	})
	return verdictResult[tasks.Verdict]{v}, err
}

type contractShowArgs struct {
	taskArgs
	Version versionNumber `json:"version,omitempty" jsonschema:"The contract's version; by default the newest"`
}

func (c call) contractShow(a contractShowArgs) (any, error) {
	terms, err := inProject(c, func(p *tasks.Project) (tasks.Contract, error) { return p.Contract(a.TaskID, int(a.Version)) })
	return struct {
		Contract tasks.Contract `json:"contract"`
	}{terms}, err
}

type contractAmendArgs struct {
	taskArgs
	AddPaths    []string `json:"addPaths,omitempty" jsonschema:"Globs to add to the scope, relative to the repository's root"`
	RemovePaths []string `json:"removePaths,omitempty" jsonschema:"Globs to remove from the scope"`
	Reason      string   `json:"reason" jsonschema:"Why the scope must change"`
}

func (c call) contractAmend(a contractAmendArgs) (any, error) {
	return inProject(c, func(p *tasks.Project) (tasks.Amended, error) {
		return p.Amend(c.ctx, a.TaskID, tasks.Amendment{Add: a.AddPaths, Remove: a.RemovePaths, Reason: a.Reason})
	})
}

func (c call) policyCheck(a taskArgs) (any, error) {
	return inProject(c, func(p *tasks.Project) (tasks.PolicyReport, error) { return p.CheckPolicy(c.ctx, a.TaskID, "") })
}

type evidenceRecordArgs struct {
	taskArgs
	Command      string       `json:"command,omitempty" jsonschema:"A command that you ran; it is not run again"`
	ExitCode     *int         `json:"exitCode,omitempty" jsonschema:"The command's exit code"`
	Note         string       `json:"note,omitempty" jsonschema:"A statement, in place of a command"`
	WitnessLevel claimedLevel `json:"witnessLevel,omitempty" jsonschema:"Lowers the level that the row earns; nothing can raise it"`
	CriterionID  string       `json:"criterionId,omitempty" jsonschema:"The acceptance criterion that it speaks for, such as ac-1"`
}

func (c call) evidenceRecord(a evidenceRecordArgs) (any, error) {
	claim := tasks.Claim{Command: a.Command, Exit: a.ExitCode, Note: a.Note, Witness: string(a.WitnessLevel), Criterion: a.CriterionID}
	switch {
	case a.Note == "" && a.Command == "":
		return nil, badArgument("command", "give either command with exitCode, or note")
	case a.Note != "" && (a.Command != "" || a.ExitCode != nil):
		return nil, badArgument("note", "give either command with exitCode, or note, and not both")
	case a.Note != "":
		claim.Kind = "manual-note"
	}
	row, err := inProject(c, func(p *tasks.Project) (tasks.Row, error) { return p.Record(c.ctx, a.TaskID, claim) })
	return struct {
		Evidence tasks.Row `json:"evidence"`
	}{row}, err
}
