// Package app holds the gozarr program: the command (cli), the server and its viewer
// (serve), values as text (display) and as pictures (picture), the files that it
// writes (outfile), and the sample dataset (sample).
//
// The command parses flags, calls the library and prints. Only this layer names a flag.
package app
