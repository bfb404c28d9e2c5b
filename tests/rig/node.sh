#!/bin/sh
# Print the folder of a Node.js 20 or later with npm. If the system has none, conda-forge's is installed under DIR.
set -eu
[ $# -eq 1 ] || { echo 'usage: node.sh DIR' >&2; exit 2; }

if command -v npm >/dev/null && node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'; then
  dirname "$(command -v node)"
  exit
fi
if [ ! -x "$1/node/bin/node" ]; then
  command -v micromamba >/dev/null || { echo 'node.sh: the agent CLIs need Node.js 20; install it, or micromamba' >&2; exit 2; }
  echo "Installing Node.js from conda-forge into $1/node" >&2
  micromamba create --yes --quiet --prefix "$1/node" --override-channels --channel conda-forge 'nodejs=20' >&2
fi
echo "$1/node/bin"
