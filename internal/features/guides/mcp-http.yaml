catches: An HTTP server that other machines, web pages or callers without the token can use.
claim: The HTTP transport is closed to other machines, and to callers without the token.
