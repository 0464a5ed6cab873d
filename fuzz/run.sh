#!/usr/bin/env bash
# usage: fuzz/run.sh [SECONDS [PARSER...]]   An input that fails is kept under target/fuzz/failures.
set -euo pipefail
cd "$(dirname "$0")"
seconds=${1:-600} status=0 work=$PWD/../target/fuzz host=$(rustc --print host-tuple)
parsers=("${@:2}")
((${#parsers[@]})) || mapfile -t parsers < <(ls seeds)
coverage=(level=4 inline-8bit-counters pc-table trace-compares)
RUSTFLAGS="-Cpasses=sancov-module ${coverage[*]/#/-Cllvm-args=-sanitizer-coverage-}" \
  cargo build --quiet --release --target "$host" --target-dir "$work"
for parser in "${parsers[@]}"; do
  mkdir -p "$work/corpus/$parser" "$work/failures"
  PARSER=$parser "$work/$host/release/statewalk-fuzz" -max_total_time="$seconds" -timeout=20 -max_len=8192 \
    -artifact_prefix="$work/failures/$parser-" "$work/corpus/$parser" "seeds/$parser" 2>"$work/$parser.log" || status=1
  echo "$parser: $(grep -E '^Done|panicked|ERROR' "$work/$parser.log" | head -1)"
done
exit $status
