package scaffold

import (
	"path/filepath"

	"msp-verify/internal/claudesettings"
)

const skillFile = ".claude/skills/msp-verify/SKILL.md"

// denied holds the commands that are a person's to give. Each has its plain form, and one that
// also meets a path to the program, a flag before the command, and a wrapper such as `evidence run`.
var denied = []string{
	"Bash(msp-verify review ack:*)", "Bash(*msp-verify* review ack*)",
	"Bash(msp-verify verdict override:*)", "Bash(*msp-verify* verdict override*)",
	"Bash(msp-verify check disarm:*)", "Bash(*msp-verify* check disarm*)",
	"Bash(msp-verify baseline write:*)", "Bash(*msp-verify* baseline write*)",
	// An agent may amend its scope, and not its cost limits.
	"Bash(*msp-verify* contract amend*--max-*)",
}

func (s *Setup) installClaude(root string) error {
	changed, err := claudesettings.AddMCPServer(filepath.Join(root, claudesettings.MCPFile), "msp-verify", "msp-verify", "mcp", "serve")
	if err != nil {
		return err
	}
	s.note(claudesettings.MCPFile, changed)
	if changed, err = claudesettings.Deny(filepath.Join(root, claudesettings.SharedFile), denied...); err != nil {
		return err
	}
	s.note(claudesettings.SharedFile, changed)
	return s.place(root, skillFile, "SKILL.md", 0o644)
}
