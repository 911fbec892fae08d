catches: A sync or a full listing that silently misses records.
claim: What fetches everything ends with every record, or says that it did not.
