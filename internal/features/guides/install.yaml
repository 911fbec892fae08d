catches: An installer that does not leave working programs behind.
claim: The installer puts the released binaries in place, and they start.
