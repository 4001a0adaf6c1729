// Package testkit holds what only tests use: the other implementations (peers) and the
// tests against them (interop), servers on loopback (testserver), a store that spies and
// fails (hookstore), and the suites that codecs (bytestest) and cloud stores (cloudtest) pass.
package testkit
