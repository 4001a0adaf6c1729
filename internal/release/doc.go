// Package release holds only tests, of what a release promises: that its manual is
// true, that its interface stays, and that what it stored still opens.
package release
