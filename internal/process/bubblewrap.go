package process

import "os"

// bubblewrap is the sandbox of Linux.
func bubblewrap() confiner {
	return confiner{name: "bubblewrap", launcher: bubblewrapLauncher, remedy: "Install bubblewrap"}
}

// rootKeeps are the powers that root keeps in the sandbox, so that tests can still
// read other users' files, or start a server as another user. None can undo a mount.
var rootKeeps = []string{"CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_KILL", "CAP_NET_BIND_SERVICE", "CAP_SETGID", "CAP_SETUID"}

func bubblewrapLauncher(mounts []mount) []string {
	words := []string{"bwrap", "--dev-bind", "/", "/", "--die-with-parent", "--cap-drop", "ALL"}
	if os.Geteuid() == 0 {
		for _, power := range rootKeeps {
			words = append(words, "--cap-add", power)
		}
	}
	for _, m := range mounts {
		words = append(words, m.bubblewrapArguments()...)
	}
	return words
}

func (m mount) bubblewrapArguments() []string {
	switch {
	case m.access == writable:
		return []string{"--bind", m.path, m.path}
	case m.access == readOnly:
		return []string{"--ro-bind", m.path, m.path}
	case m.folder:
		return []string{"--tmpfs", m.path}
	}
	return []string{"--dev-bind", os.DevNull, m.path}
}
