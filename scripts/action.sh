#!/usr/bin/env bash
# The main step of action.yml: runs orch parity, publishes its results, and exits as it did.
# The inputs are split at white space and never expanded, so that a task's glob reaches orch.
set -euf

out=$RUNNER_TEMP/orch-receipts-$$
mkdir "$out"
echo "receipts=$out" >>"$GITHUB_OUTPUT"

status=0
# shellcheck disable=SC2086
orch parity $ORCH_ACTION_SURFACE --subject "$ORCH_ACTION_SUBJECT" ${ORCH_ACTION_SUITE:+--suite "$ORCH_ACTION_SUITE"} \
  $ORCH_ACTION_ARGS --out "$out" || status=$?

if [ -n "$(ls "$out")" ]; then
  publish() { orch report "$out" "$@" || [ "$status" -ne 0 ] || status=3; }
  publish --format github
  publish --format markdown >>"$GITHUB_STEP_SUMMARY"
  publish --format junit >"$out/junit.xml"
fi
exit "$status"
