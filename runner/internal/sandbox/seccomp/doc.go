// Package seccomp builds and installs Linux's filters of system calls, for the native sandbox and for the tracer.
package seccomp
