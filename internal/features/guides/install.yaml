catches: An installer that does not leave working programs behind.
claim: The installer puts the released binaries in place, and they start.
example: doctor --json printed no JSON object
tried:
  - >-
    `install.sh` runs against a simulated GitHub release that holds the two binaries just built. Then both are started.
    It is ERROR if the script is missing or never asks for the release, and a freshly generated folder, which has none,
    skips this step.
severity: high
fails: >-
  The script exits non-zero or hangs, or a binary in `~/.local/bin` is missing, differs from the build or is not
  executable.
checks:
  - name: install.sh
    severity: medium
    fails: Its output lacks `(sealed)`, which tells the user that the release is immutable.
  - name: "--version"
    severity: low
    fails: The CLI's `--version` exits non-zero.
  - name: mcp --help
    severity: low
    fails: The server's `--help` exits non-zero.
  - name: doctor
    severity: medium
    fails: >-
      `doctor --json` exits non-zero or prints no JSON object.
standalone: Does not apply.
evidence: >-
  `install-sh.json`, `fake-github.log`, `cli-version.json`, `mcp-help.json`, `cli-doctor.json`.
limits:
  - The release is intact, so an installer that checks nothing passes; `install-tamper` catches that.
  - What `doctor` reports is not judged.
