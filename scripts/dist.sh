#!/usr/bin/env bash
# Builds release archives and their checksums:  scripts/dist.sh FOLDER [OS/ARCH...]
set -euo pipefail

mkdir -p "$1"
out=$(cd "$1" && pwd)
shift
[ $# -gt 0 ] || set -- {linux,darwin,windows}/{amd64,arm64}
if [[ $* == *windows* ]] && ! command -v zip >/dev/null; then
	echo "The Windows archives need zip, which is not installed." >&2
	exit 1
fi

cd "$(dirname "$0")/.."
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT

archives=()
for target; do
	export GOOS=${target%/*} GOARCH=${target#*/}
	name=zapyflow_${VERSION:-dev}_${GOOS}_$GOARCH
	echo "building $name"
	scripts/build.sh "$staging/$name/zapyflow$(go env GOEXE)"
	cp -R README.md SECURITY.md docs deploy examples "$staging/$name"
	if [ "$GOOS" = windows ]; then
		archive=$name.zip
		(cd "$staging" && zip -qr "$archive" "$name")
	else
		archive=$name.tar.gz
		tar -czf "$staging/$archive" -C "$staging" "$name"
	fi
	mv "$staging/$archive" "$out"
	archives+=("$archive")
done

cd "$out"
shasum -a 256 "${archives[@]}" >SHA256SUMS
