catches: An installer that accepts a corrupted or altered download.
claim: The installer refuses a release that it cannot trust, and what it installs tells the truth.
