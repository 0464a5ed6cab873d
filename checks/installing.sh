#!/usr/bin/env bash
# Installs the last commit from a clone, in both ways, and runs each program's demo once that clone is gone.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
git clone --quiet . "$scratch/clone"
cargo install --quiet --locked --git "file://$scratch/clone" --root "$scratch/installed" statewalk
tar -xf "$("$scratch/clone/dev" package)" -C "$scratch"
rm -rf "$scratch/clone" "${CARGO_HOME:-$HOME/.cargo}"/git/{checkouts,db}/clone-*
for program in "$scratch"/{installed,statewalk-*}/bin/statewalk; do
  cd "$(mktemp -d -p "$scratch")"
  status=0
  "$program" demo >said || status=$?
  if ((status != 1)) || ! grep -q "reproduced 3 of 3" said || [[ ! -s statewalk-out/1/report.html ]]; then
    echo "MISS  ${program#"$scratch/"}: status $status"
    exit 1
  fi
  echo "ok    ${program#"$scratch/"}"
done
