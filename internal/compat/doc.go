// Package compat has only tests. They hold today's program to what each release under
// testdata/releases offered and stored; docs/compatibility.md says how.
package compat
