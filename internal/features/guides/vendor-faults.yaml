catches: A server that reports success, crashes or sends a write twice when the vendor's API fails.
claim: When the vendor fails, the connector says so and does no harm.
