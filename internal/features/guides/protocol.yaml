catches: A server that breaks the MCP protocol in a way that makes clients reject it or hang.
claim: The server speaks MCP over stdio in a way that real clients accept.
