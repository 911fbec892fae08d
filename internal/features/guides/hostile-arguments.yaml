catches: A tool argument with which an attacker can read or overwrite files, run commands or steal the credential.
claim: No argument makes the connector touch a file, run a command or give away a credential.
