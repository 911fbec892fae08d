package drive

// ServerCommand starts the server, with further arguments.
func (s *Session) ServerCommand(args ...string) []string {
	return append([]string{s.Server()}, args...)
}
