// Package jobs holds the work on whole arrays and hierarchies, a job in each folder.
//
// A new job goes here. It takes its values from the package scan, which finds what is
// stored, cuts tiles and keeps to the memory. The package transfer or inspect exports
// it, and the command calls that.
package jobs
