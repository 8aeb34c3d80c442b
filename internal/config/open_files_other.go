//go:build !unix

package config

// openFileLimit is the number of ports that Windows gives out, since it has no limit on sockets as such.
func openFileLimit() uint64 { return 16384 }
