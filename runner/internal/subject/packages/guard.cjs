// Loaded into npm, which then cannot start a process. --ignore-scripts is not enough:
// npm still runs the prepare script of a folder, and of a hosted git repository,
// which it downloads without git.
const childProcess = require('child_process')

function refuse () {
  const reason = 'msp-verify forbids starting a process'
  console.error(reason) // npm keeps quiet about a script that fails
  throw new Error(reason)
}

childProcess.ChildProcess.prototype.spawn = refuse
childProcess.spawnSync = childProcess.execSync = childProcess.execFileSync = refuse
