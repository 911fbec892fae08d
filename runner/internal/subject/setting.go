package subject

// Setting is a variable as a user gives it, in the words of --env NAME[=VALUE].
//
// Value is empty for a stand-in whose kind follows from the name; or {{vendor}} and an optional
// /path; or a text that holds {{folder}} or a credential's placeholder, such as xoxp-{{secret}};
// or a literal.
type Setting struct{ Name, Value string }
