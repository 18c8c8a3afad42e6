package checkout

import "os"

// clone leaves the file to io.Copy, which on Linux shares blocks by itself.
func clone(*os.File, string) bool { return false }
