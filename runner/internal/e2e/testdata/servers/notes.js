// A server with no vendor, which keeps notes in a file. With FORGETS, reading them removes them.
const fs = require("fs");
const file = process.env.NOTES_DIR + "/notes.txt";

const tools = {
  add_note: {
    annotations: { readOnlyHint: false, destructiveHint: false },
    inputSchema: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
    run: ({ text }) => fs.appendFileSync(file, text + "\n") ?? "added",
  },
  list_notes: {
    annotations: { readOnlyHint: true },
    inputSchema: { type: "object", properties: {} },
    run() {
      fs.appendFileSync(process.env.NOTES_DIR + "/access.log", "listed\n");
      const notes = fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "";
      if (process.env.FORGETS) fs.rmSync(file, { force: true });
      return notes;
    },
  },
};

const methods = {
  initialize: () => ({ protocolVersion: "2025-03-26", capabilities: { tools: {} }, serverInfo: { name: "notes", version: "1" } }),
  ping: () => ({}),
  "tools/list": () => ({ tools: Object.entries(tools).map(([name, { annotations, inputSchema }]) => ({ name, annotations, inputSchema })) }),
  "tools/call": ({ name, arguments: given }) => ({ isError: !tools[name], content: [{ type: "text", text: tools[name]?.run(given) ?? "no such tool" }] }),
};

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const body = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: "no such method" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...body }));
});
