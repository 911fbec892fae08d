package policy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"msp-verify/evidence/tasks/internal/change"
	"msp-verify/internal/git"
	"msp-verify/internal/pick"
	"msp-verify/internal/textfile"
)

// Wait is how long a loosening takes to apply.
const Wait = 30 * 24 * time.Hour

// Loader reads policies from a repository.
type Loader struct {
	Repo git.Repo
	Now  time.Time

	// read holds the files of each listing of the policy folder, which most commits share.
	read map[string]map[string][]byte
}

// retired is an edition that a commit replaced, and that holds until Wait has passed.
type retired struct {
	*edition
	commit string
	at     time.Time
}

// Load returns the policy at head for a change that began at base. Before the first commit, both are empty.
func (l *Loader) Load(ctx context.Context, head, base string) (Policy, error) {
	working, err := l.working()
	if err != nil {
		return Policy{}, err
	}
	p := Policy{present: []*edition{working}}
	if head == "" {
		return p, nil
	}
	trunk, err := change.Trunk(ctx, l.Repo, head)
	if err != nil {
		return Policy{}, err
	}
	for _, commit := range slices.Compact([]string{head, base}) {
		e, err := l.at(ctx, commit)
		if err != nil {
			return Policy{}, err
		}
		p.present = append(p.present, e)
	}
	// A branch cannot loosen the rules in one commit and claim a task after it.
	if trunk != "" && trunk != head && trunk != base {
		shared, err := l.at(ctx, trunk)
		if err != nil {
			return Policy{}, err
		}
		if len(shared.files) > 0 {
			p.present = append(p.present, shared)
		}
	}
	p.waiting, err = l.waiting(ctx, head)
	return p, err
}

// Owners returns the users who are listed at each of the commits, so that no change promotes its author.
func (l *Loader) Owners(ctx context.Context, commits ...string) (owners Owners, approversNamed bool, err error) {
	for i, commit := range commits {
		e, err := l.at(ctx, commit)
		if err != nil {
			return Owners{}, false, err
		}
		approversNamed = approversNamed || len(e.owners.PolicyApprover) > 0
		if i == 0 {
			owners = e.owners
		}
		owners = Owners{
			common(owners.PolicyApprover, e.owners.PolicyApprover),
			common(owners.SensitiveWaiver, e.owners.SensitiveWaiver),
			common(owners.DeployApprover, e.owners.DeployApprover),
		}
	}
	return owners, approversNamed, nil
}

// Lists reports whether a user is among names. Like GitHub, it ignores letter case and a leading @.
func Lists(names []string, user string) bool {
	plain := func(name string) string { return strings.TrimPrefix(strings.TrimSpace(name), "@") }
	return plain(user) != "" && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(plain(name), plain(user)) })
}

func common(a, b []string) []string {
	return pick.Only(a, func(name string) bool { return Lists(b, name) })
}

func (l *Loader) working() (*edition, error) {
	dir := filepath.Join(l.Repo.Dir, Dir)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	texts := map[string][]byte{}
	for _, entry := range entries {
		if isPolicy(entry.Name()) {
			if texts[entry.Name()], err = textfile.Read(filepath.Join(dir, entry.Name())); err != nil {
				return nil, err
			}
		}
	}
	return parse("", texts)
}

func (l *Loader) at(ctx context.Context, commit string) (*edition, error) {
	texts, err := l.texts(ctx, commit)
	if err != nil {
		return nil, err
	}
	return parse(fmt.Sprintf("commit %.12s: ", commit), texts)
}

// texts reads the policy files of a commit.
func (l *Loader) texts(ctx context.Context, commit string) (map[string][]byte, error) {
	if commit == "" {
		return nil, nil
	}
	entries, err := l.Repo.Fields(ctx, "ls-tree", "-z", "--long", commit, "--", Dir+"/")
	if err != nil {
		return nil, err
	}
	var names []string
	var sizes []int
	batch := l.Repo
	for _, entry := range entries {
		var mode, kind, id string
		var size int
		meta, file, _ := strings.Cut(entry, "\t")
		if !isPolicy(path.Base(file)) {
			continue
		}
		if _, err := fmt.Sscan(meta, &mode, &kind, &id, &size); err != nil || !strings.HasPrefix(mode, "100") {
			return nil, fmt.Errorf("commit %.12s: %s must be a plain file, not a link or a folder", commit, file)
		}
		names, sizes, batch.Stdin = append(names, path.Base(file)), append(sizes, size), batch.Stdin+id+"\n"
	}
	if texts, known := l.read[strings.Join(entries, "\x00")]; known {
		return texts, nil
	}
	out, err := batch.Output(ctx, "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	// Each object is a header line, its content and a line end.
	texts := map[string][]byte{}
	for i, name := range names {
		if _, out, _ = bytes.Cut(out, []byte("\n")); len(out) <= sizes[i] {
			return nil, fmt.Errorf("commit %.12s: git could not read %s", commit, path.Join(Dir, name))
		}
		texts[name], out = textfile.Decode(out[:sizes[i]]), out[sizes[i]+1:]
	}
	if l.read == nil {
		l.read = map[string]map[string][]byte{}
	}
	l.read[strings.Join(entries, "\x00")] = texts
	return texts, nil
}

// waiting lists the editions that were replaced less than Wait ago. A project's first edition replaces nothing.
func (l *Loader) waiting(ctx context.Context, head string) ([]retired, error) {
	listing, err := l.Repo.Output(ctx, "rev-list", "--first-parent", "--reverse", head, "--", Dir)
	if err != nil {
		return nil, err
	}
	commits := strings.Fields(string(listing))
	if len(commits) < 2 {
		return nil, nil
	}
	dates, err := l.dates(ctx, commits[0], head)
	if err != nil {
		return nil, err
	}
	var held []retired
	for i := len(commits) - 1; i > 0 && l.Now.Before(dates[commits[i]].Add(Wait)); i-- {
		// An edition that does not parse never applied, so the one before it held on.
		for _, earlier := range slices.Backward(commits[:i]) {
			texts, err := l.texts(ctx, earlier)
			if err != nil {
				return nil, err
			}
			if e, err := parse("", texts); err == nil {
				held = append(held, retired{e, commits[i], dates[commits[i]]})
				break
			}
		}
	}
	return held, nil
}

// dates says when each commit was made at the earliest. Its author can choose
// its date, but it cannot be older than a commit that it builds on.
func (l *Loader) dates(ctx context.Context, first, head string) (map[string]time.Time, error) {
	entries, err := l.Repo.Fields(ctx, "log", "-z", "--first-parent", "--reverse", "--no-show-signature", "--format=%H %ct", head, "--not", first+"^@", "--")
	dates := map[string]time.Time{}
	var latest int64
	for _, entry := range entries {
		id, stamp, _ := strings.Cut(entry, " ")
		seconds, _ := strconv.ParseInt(stamp, 10, 64) // a date that git cannot read counts as its parent's
		latest = max(latest, seconds)
		dates[id] = time.Unix(latest, 0).UTC()
	}
	return dates, err
}
