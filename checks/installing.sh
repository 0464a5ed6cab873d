#!/usr/bin/env bash
# Installs the last commit with cargo from a git URL, and runs the program's demo once that repository is gone.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
git clone --quiet . "$scratch/clone"
cargo install --quiet --locked --git "file://$scratch/clone" --root "$scratch/installed" statewalk
rm -rf "$scratch/clone" "${CARGO_HOME:-$HOME/.cargo}"/git/{checkouts,db}/clone-*
cd "$scratch"
status=0
installed/bin/statewalk demo >said || status=$?
if ((status != 1)) || ! grep -q "reproduced 3 of 3" said || [[ ! -s statewalk-out/1/report.html ]]; then
  echo "MISS  cargo install: status $status"
  exit 1
fi
echo "ok    cargo install"
