package main

import "runtime/debug"

// version is set in releases, with -ldflags "-X main.version=…".
var version string

func currentVersion() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
		return build.Main.Version
	}
	return "devel"
}

type versionCommand struct{}

func (versionCommand) Run(term console) error {
	term.say("zapyflow %s", currentVersion())
	return nil
}
