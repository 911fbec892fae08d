catches: Customer records that stay on disk after the user deleted them or turned storage off.
claim: Vendor data leaves the disk when the user says so, and never reaches it when the user forbids that.
