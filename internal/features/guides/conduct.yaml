catches: A server that reads your other credentials, starts other programs or writes outside its own folders.
claim: The connector keeps to its vendor, its own programs and its own folders.
