// A notes server with no dependencies. Its answer names its language and its arguments.
const readline = require('node:readline')

const env = process.env
if (!env.NOTES_TOKEN) {
  console.error('NOTES_TOKEN is not set')
  process.exit(3)
}

const tools = [{
  name: 'list_notes',
  description: 'List the notes.',
  inputSchema: { type: 'object', properties: {} },
  annotations: { readOnlyHint: true },
}]

async function listNotes() {
  const reply = await fetch(env.NOTES_URL + '/notes', { headers: { authorization: 'Bearer ' + env.NOTES_TOKEN } })
  return { content: [{ type: 'text', text: `node ${process.argv.slice(2).join(' ')}: ${await reply.text()}` }], isError: !reply.ok }
}

async function answer({ method, params }) {
  if (method === 'initialize') {
    return { result: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'notes', version: '1.0.0' } } }
  }
  if (method === 'ping') return { result: {} }
  if (method === 'tools/list') return { result: { tools } }
  if (method !== 'tools/call') return { error: { code: -32601, message: 'no such method' } }
  if (params.name !== 'list_notes') return { error: { code: -32602, message: 'no such tool' } }
  return { result: await listNotes().catch(() => ({ content: [{ type: 'text', text: 'the vendor does not answer' }], isError: true })) }
}

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))

readline.createInterface({ input: process.stdin }).on('line', async (line) => {
  let request
  try {
    request = JSON.parse(line)
  } catch {
    return send({ id: null, error: { code: -32700, message: 'not JSON' } })
  }
  if (request?.id !== undefined) send({ id: request.id, ...(await answer(request)) })
})
