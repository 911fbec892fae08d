catches: A tool that says it only reads, but changes data or does not return what the vendor sent.
claim: What claims to read only reads, and reads from the vendor.
