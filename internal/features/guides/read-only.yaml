catches: A read-only mode that still offers tools that change data.
claim: Under the read-only switch, the server offers only tools that read.
