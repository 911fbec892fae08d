catches: A password, key or token that leaks into output, files or a request to another site.
claim: No credential or token shows where it should not.
