catches: A way past the HTTP server's token check, such as an empty token or a borrowed session.
claim: The HTTP transport serves nobody without the whole token.
