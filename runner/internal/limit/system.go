package limit

// System is all that a box sees of the host's files, where the host has it. /usr/local is
// left out since the user's own copy of a connector may be installed there.
var System = []string{
	"/bin", "/sbin", "/lib", "/lib32", "/lib64",
	"/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib32", "/usr/lib64", "/usr/libexec", "/usr/share",
	"/etc/alternatives", "/etc/ld.so.cache", "/etc/terminfo",
}
