package icechunkstore

// Container returns the start of the URLs that a name in the repository's settings stands for.
func (s *Store) Container(name string) (string, error) { return s.history.container(name) }
