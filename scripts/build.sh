#!/bin/sh
# Builds the static release binary for GOOS and GOARCH:  scripts/build.sh OUTPUT
set -eu
CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=${VERSION:-dev}" -o "$1" ./cmd/zapyflow
