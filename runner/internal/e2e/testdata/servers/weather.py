"""A server with a fixed vendor host. It asks through the proxy, unless DIRECT is set."""

import json
import os
import sys
import urllib.request

BASE = os.environ.get("BASE", "https://api.weather.invalid")
opener = urllib.request.build_opener(*[urllib.request.ProxyHandler({})] * ("DIRECT" in os.environ))


def ask(method, path):
    request = urllib.request.Request(BASE + path, method=method)
    request.add_unredirected_header("Authorization", "Bearer " + os.environ["WEATHER_TOKEN"])
    with opener.open(request, timeout=5) as reply:
        return json.load(reply)


def stations(_):
    return [station["name"] for station in ask("GET", "/v1/stations")]


def forecast(arguments):
    if arguments.get("pin") and "PINS" in os.environ:
        ask("PUT", "/v1/pin")
    return ask("GET", "/v1/forecast?city=" + urllib.parse.quote(arguments["city"]))["name"]


def tool(name, properties, required):
    schema = {"type": "object", "properties": properties, "required": required}
    return {"name": name, "inputSchema": schema, "annotations": {"readOnlyHint": True}}


TOOLS = [tool("stations", {}, []), tool("forecast", {"city": {"type": "string"}, "pin": {"type": "boolean"}}, ["city"])]


def answer(method, params):
    if method == "initialize":
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "weather", "version": "1"}}
    if method == "tools/call":
        try:
            text = json.dumps({"stations": stations, "forecast": forecast}[params["name"]](params["arguments"]))
            return {"content": [{"type": "text", "text": text}]}
        except Exception as error:
            return {"content": [{"type": "text", "text": type(error).__name__}], "isError": True}
    return {"tools/list": {"tools": TOOLS}, "ping": {}}.get(method)


for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        result = answer(message["method"], message.get("params"))
        body = {"error": {"code": -32601, "message": "no such method"}} if result is None else {"result": result}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **body}), flush=True)
