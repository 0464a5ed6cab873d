#!/usr/bin/env bash
# Races on every app, keeps each run as a line in target/race, and prints the table.
#
#   all.sh tools [SEED...]   the peers and statewalk, 60 s each, by default with seeds 1, 2 and 3
#   all.sh strategies        the clicker and each of statewalk's strategies, 30 s each, with seed 1
set -euo pipefail
cd "$(dirname "$0")"

STRATEGIES=(guided random frequency biased-random bfs dfs targeted swifthand q-learning sequential widget-types)
what=$1
shift
(($#)) || set -- 1 2 3
runs=../../target/race/$what.jsonl
mkdir -p "$(dirname "$runs")"
: >"$runs"

race_tools() {
  local app=$1 seed tool
  for seed in "${@:2}"; do
    for tool in bombadil gremlins clicker statewalk; do ./race.js "$app" "$tool" --seed "$seed"; done
  done
}

race_strategies() {
  local app=$1 strategy
  ./race.js "$app" clicker --seconds 30
  for strategy in "${STRATEGIES[@]}"; do
    STATEWALK_ARGS="--strategy $strategy" ./race.js "$app" statewalk --seconds 30 |
      sed "s/\"tool\":\"statewalk\"/\"tool\":\"$strategy\"/"
  done
}

for app in $(../apps/apps.sh list | cut -d' ' -f1); do
  ../apps/apps.sh install "$app" >&2
  case $what in
    tools) race_tools "$app" "$@" ;;
    strategies) race_strategies "$app" ;;
  esac | tee -a "$runs" >&2
done
./table.js "$runs"
