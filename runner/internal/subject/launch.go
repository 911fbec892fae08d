package subject

// Launch is how a standalone server is started.
type Launch struct {
	// Command may hold marks.
	Command []string
}

// Standalone reports whether the subject is a server by itself, which keeps none of a generator's conventions.
func (s Subject) Standalone() bool { return s.Launch != nil }
