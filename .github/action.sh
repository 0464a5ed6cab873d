#!/usr/bin/env bash
# The step of action.yml. It ends with statewalk's status.
set -uo pipefail
read -r -d '' -a more <<<"${ARGUMENTS:-}"
# The runner names the browser that works there. Its `chromium` cannot set up a sandbox.
[[ ${CHROME:-} || ! -x ${CHROME_BIN:-} ]] || export CHROME=$CHROME_BIN
case $COMMAND in
  explore) line=(explore --out "$OUT") ;;
  test) line=(test "${SUITE:?the input suite is needed}" --report "$OUT/report.html") ;;
  *) echo "the input command is explore or test" >&2; exit 2 ;;
esac
# The bash of macOS takes an empty array for one that is not set.
statewalk "${line[@]}" ${TARGET:+--target "$TARGET"} ${START:+--start "$START"} --junit "$OUT/junit.xml" --markdown "$OUT/summary.md" ${more[@]+"${more[@]}"}
status=$?
[[ -f $OUT/summary.md ]] && cat "$OUT/summary.md" >>"$GITHUB_STEP_SUMMARY"
exit $status
