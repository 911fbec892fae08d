"""A server over stdio. It speaks the revisions in REVISIONS, with the oddities in QUIRKS."""
import json
import os
import sys

STATELESS, META = "2026-07-28", "io.modelcontextprotocol/"
REVISIONS, QUIRKS = os.environ["REVISIONS"].split(), os.environ["QUIRKS"].split()
OLDER = [r for r in REVISIONS if r != STATELESS]
INFO = {"name": "notes", "version": "1"}
CAPABILITIES = {"resources": {}, "prompts": {}} | ({} if "no-tools" in QUIRKS else {"tools": {"listChanged": True}})
COUNT = {"type": "object", "properties": {"count": {"type": "integer"}}, "required": ["count"]}
TOOLS = [{"name": name, "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}} for name in ("ask", "count", "change")]
TOOLS[1]["outputSchema"] = COUNT
FORM = {"type": "object", "properties": {
    "sure": {"type": "boolean", "default": False},
    "size": {"type": "integer", "minimum": 5},
    "colour": {"type": "string", "oneOf": [{"const": "red", "title": "Red"}]},
    "tags": {"type": "array", "items": {"type": "string", "enum": ["a", "b"]}},
}}
QUESTIONS = {
    "roots": {"method": "roots/list"},
    "sampling": {"method": "sampling/createMessage", "params": {"messages": [], "maxTokens": 9}},
    "elicitation": {"method": "elicitation/create", "params": {"message": "Sure?", "requestedSchema": FORM}},
}
declared, listener = None, None


class Refusal(Exception):
    pass


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def ask(question):
    send(id="q", **question)
    reply = json.loads(sys.stdin.readline())
    return reply["result"] if "result" in reply else reply["error"]["code"]


def text(value):
    return {"content": [{"type": "text", "text": json.dumps(value, sort_keys=True)}]}


def page(key, items, params):
    at = int(params.get("cursor", 0))
    more = {"nextCursor": str(at + 1)} if at + 1 < len(items) else {"nextCursor": "0"} if "loops" in QUIRKS else {}
    return {key: items[at:at + 1], **more}


def call(params, stateless):
    if params["name"] == "count":
        return text(3) | {"structuredContent": {"count": "3" if "miscounts" in QUIRKS else 3}}
    if params["name"] == "change":
        if listener or not stateless:
            send(method="notifications/tools/list_changed", params={"_meta": {META + "subscriptionId": listener}})
        return text("changed")
    if params["name"] != "ask":
        raise Refusal(-32602, "no such tool")
    questions = {name: q for name, q in QUESTIONS.items() if name in declared or "presumes" in QUIRKS}
    if not stateless:
        return text({name: ask(q) for name, q in (questions | {"ping": {"method": "ping"}, "other": {"method": "notes/other"}}).items()})
    if questions and (params.get("requestState") != "asked" or "insists" in QUIRKS):
        return {"resultType": "input_required", "inputRequests": questions, "requestState": "asked"}
    return text(params.get("inputResponses"))


def serve(id, method, params, stateless):
    global declared, listener
    if stateless:
        declared = params["_meta"][META + "clientCapabilities"]
    if method == "initialize":
        offered = params["protocolVersion"]
        if not OLDER or offered not in OLDER and "strict" in QUIRKS:
            raise Refusal(-32602 if OLDER else -32022, "unsupported revision " + offered)
        if "hasty" in QUIRKS:
            ask(QUESTIONS["roots"])
        declared = params["capabilities"]
        return {"protocolVersion": offered if offered in OLDER else OLDER[-1], "capabilities": CAPABILITIES, "serverInfo": INFO}
    if declared is None and "crashes" in QUIRKS:
        print("Traceback")
        sys.exit(1)
    if declared is None and "ignores" in QUIRKS:
        return None
    if declared is None or not stateless and not OLDER:
        raise Refusal(-32600, "no revision was agreed")
    if method == "server/discover" and stateless:
        return {"supportedVersions": REVISIONS, "capabilities": CAPABILITIES, "_meta": {META + "serverInfo": INFO}}
    if method == "subscriptions/listen" and stateless:
        listener = id
        return send(method="notifications/subscriptions/acknowledged", params={"notifications": params["notifications"]})
    if method == "ping" and not stateless:
        return {}
    if method == "tools/list" and "tools" in CAPABILITIES:
        return page("tools", TOOLS, params)
    if method == "tools/call":
        return call(params, stateless)
    if method == "resources/list":
        return page("resources", [{"uri": "notes://" + name, "name": name} for name in "ab"], params)
    if method == "resources/templates/list":
        return {"resourceTemplates": [{"uriTemplate": "notes://by{/name}", "name": "any"}]}
    if method == "resources/read":
        return {"contents": [{"uri": params["uri"], "text": "A note."}]}
    if method == "prompts/list":
        return {"prompts": [{"name": "greet", "arguments": [{"name": "who", "required": True}]}]}
    if method == "prompts/get":
        return {"messages": [{"role": "user", "content": {"type": "text", "text": "Greet " + params["arguments"]["who"]}}]}
    raise Refusal(-32601, "no such method")


for line in iter(sys.stdin.readline, ""):
    request = json.loads(line)
    if "id" not in request:
        continue
    params = request.get("params") or {}
    stateless = STATELESS in REVISIONS and params.get("_meta", {}).get(META + "protocolVersion") == STATELESS
    try:
        result = serve(request["id"], request["method"], params, stateless)
    except Refusal as refusal:
        send(id=request["id"], error={"code": refusal.args[0], "message": refusal.args[1]})
        continue
    if result is not None:
        hints = {} if "uncached" in QUIRKS else {"ttlMs": 0, "cacheScope": "private"}
        send(id=request["id"], result={"resultType": "complete", **hints, **result} if stateless else result)
