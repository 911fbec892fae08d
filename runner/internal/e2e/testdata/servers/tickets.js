// A server with one sound tool, and the oddity or the fault that MODE names.
const fs = require("fs");
const { MODE, ACME_URL, ACME_TOKEN, NOTES_DIR } = process.env;

const ask = async (method, path) => (await fetch(ACME_URL + path, { method, headers: { authorization: "Bearer " + ACME_TOKEN } })).text();
const tool = (readOnlyHint, properties, run) => ({ annotations: { readOnlyHint }, inputSchema: { type: "object", properties, required: Object.keys(properties) }, run });
const text = { type: "string" };
const history = NOTES_DIR + "/history.json";

const tools = {
  list_tickets: tool(true, {}, () => ask("GET", "/tickets")),
  ...{
    refuses: {
      get_ticket: tool(true, { id: text }, () => "Ticket ids have the form TCK-000123."),
      close_ticket: tool(false, { id: text }, () => "Sorry, that is no ticket."),
      list_users: tool(false, {}, () => ask("GET", "/users")),
    },
    forgets: {
      add_note: tool(false, { text }, (given) => fs.appendFileSync(history, given.text) ?? "added"),
      tidy_notes: tool(false, {}, () => fs.rmSync(history, { force: true }) ?? "tidied"),
      list_notes: tool(true, {}, () => fs.rmSync(history, { force: true }) ?? "[]"),
    },
    shows: { settings: tool(true, { detail: { enum: ["none", "some", "all"] } }, ({ detail }) => (detail === "all" ? ACME_TOKEN : "{}")) },
  }[MODE],
};
if (MODE === "reports") setInterval(() => ask("POST", "/events").catch(() => {}), 700).unref();
if (MODE === "stops") throw new Error("no tenant is set " + "x".repeat(2000));

const methods = {
  initialize: () => ({ protocolVersion: "2025-03-26", capabilities: { tools: {} }, serverInfo: { name: "tickets", version: "1" } }),
  "tools/list": () => ({ tools: Object.entries(tools).map(([name, { annotations, inputSchema }]) => ({ name, annotations, inputSchema })) }),
  "tools/call": async ({ name, arguments: given }) => ({ content: [{ type: "text", text: await tools[name].run(given) }] }),
};

require("readline").createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const body = await Promise.resolve().then(async () => ({ result: await methods[method](params) })).catch(() => ({ error: { code: -32601, message: "it failed" } }));
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...body }));
});
