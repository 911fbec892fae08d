catches: A local copy of the vendor's data that the user cannot find, delete or turn off.
claim: A user can find, delete and forbid the vendor data that the connector keeps.
