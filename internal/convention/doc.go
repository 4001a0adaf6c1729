// Package convention holds what other programs make of attributes.
package convention
