"""A notes server with no dependencies. Its answer names its language and its arguments."""

import json
import os
import sys
import urllib.request

TOOLS = [{
    "name": "list_notes",
    "description": "List the notes.",
    "inputSchema": {"type": "object", "properties": {}},
    "annotations": {"readOnlyHint": True},
}]


def list_notes():
    request = urllib.request.Request(os.environ["NOTES_URL"] + "/notes", headers={"Authorization": "Bearer " + os.environ["NOTES_TOKEN"]})
    try:
        with urllib.request.urlopen(request) as reply:
            return {"content": [{"type": "text", "text": f"python {' '.join(sys.argv[1:])}: {reply.read().decode()}"}]}
    except OSError:
        return {"content": [{"type": "text", "text": "the vendor does not answer"}], "isError": True}


def answer(method, params):
    if method == "initialize":
        return {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "notes", "version": "1.0.0"}}}
    if method == "ping":
        return {"result": {}}
    if method == "tools/list":
        return {"result": {"tools": TOOLS}}
    if method != "tools/call":
        return {"error": {"code": -32601, "message": "no such method"}}
    if params["name"] != "list_notes":
        return {"error": {"code": -32602, "message": "no such tool"}}
    return {"result": list_notes()}


def send(message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def main():
    if "NOTES_TOKEN" not in os.environ:
        sys.exit("NOTES_TOKEN is not set")
    for line in sys.stdin:
        try:
            request = json.loads(line)
        except ValueError:
            send({"id": None, "error": {"code": -32700, "message": "not JSON"}})
            continue
        if "id" in request:
            send({"id": request["id"], **answer(request.get("method"), request.get("params"))})


if __name__ == "__main__":
    main()
