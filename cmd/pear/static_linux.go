//go:build static

// In a static binary, glibc would load shared libraries after all to look up a host, so Go does that itself.
// The tag netgo would serve too, but it makes Go compile every package that uses the network anew.

//go:debug netdns=go
package main
