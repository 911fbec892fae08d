catches: An argument that is dropped, changed or sent to the wrong place on its way to the vendor.
claim: What a caller gives reaches the vendor in its place and unchanged, and nothing else does.
