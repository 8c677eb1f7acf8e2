#!/bin/sh
# Writes this machine's release archive to dist, and prints its path. Run from the root, by "make dist".
set -eu

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

go build -ldflags=-s -o "$stage/eddy" ./cmd/eddy
version=$("$stage/eddy" version | cut -d ' ' -f 2 | tr -d '()')
name=eddy-$version-$(go env GOOS)-$(go env GOARCH)
mkdir -p dist "$stage/$name"
mv "$stage/eddy" "$stage/$name"
cp -R LICENSE README.md docs "$stage/$name"

# The licences of what is linked in ask to go with the binary.
go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/eddy | sort -u |
	while read -r module folder; do
		find "$folder" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'notice*' -o -iname 'copying*' \) \
			-exec printf '\n==== %s ====\n\n' "$module" \; -exec cat {} \;
	done >"$stage/$name/THIRD-PARTY-LICENSES"

tar -czf "dist/$name.tar.gz" -C "$stage" "$name"
echo "dist/$name.tar.gz"
