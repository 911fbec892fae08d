catches: Any tool at all that changes data without confirmation, or sends something other than it previewed.
claim: No tool changes the vendor until confirm is the boolean true, and then it sends what it showed.
