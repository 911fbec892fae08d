catches: A server that changes the vendor's data before the caller has confirmed.
claim: Nothing changes at the vendor until the agent confirms.
