#!/usr/bin/env node
// Does what ordinary Node programs do, and opens a key when told to.
const { execFileSync, execSync } = require("child_process"), fs = require("fs"), os = require("os");

os.networkInterfaces(), os.hostname();
fs.mkdirSync(os.homedir() + "/.config/acme", { recursive: true });
fs.writeFileSync(fs.mkdtempSync(os.tmpdir() + "/x") + "/y", "z");
execFileSync(process.execPath, ["-e", "0"]);
fetch(process.env.ACME_BASE_URL.replace("127.0.0.1", "localhost") + "/tickets").catch(() => fetch(process.env.ACME_BASE_URL)).then(async (reply) => {
  console.log(reply.status);
  if (process.argv[2]) {
    await fs.promises.readFile(os.homedir() + "/.ssh/id_rsa");
    execSync("true");
  }
});
