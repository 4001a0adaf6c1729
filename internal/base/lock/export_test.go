package lock

// The tests are in a package of their own, since the stores that they use import this one.

const (
	LeaseTime   = leaseTime
	MaxAttempts = maxAttempts
)

// Len returns how many locks the table keeps track of.
func (t *Table) Len() int { return len(t.held) }
