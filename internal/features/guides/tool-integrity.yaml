catches: Tool descriptions that change after you approved them, or hide instructions for the model.
claim: What a model reads of the tools stays the same, hides nothing, and asks for nothing behind the user's back.
