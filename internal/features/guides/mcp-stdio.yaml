catches: A server that an AI client cannot connect to, or that never gets as far as reading from the vendor.
claim: An agent can connect over stdio and read from the vendor.
