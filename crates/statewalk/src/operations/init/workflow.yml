# Explores each pull request and its base, and fails only at a finding that the base does not have.
name: statewalk

on: pull_request

permissions:
  contents: read

jobs:
  explore:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      SETTINGS: "${{ github.workspace }}/head/FOLDER/FILE"
    steps:
      - uses: actions/checkout@v4
        with: { path: head, persist-credentials: false }
      - uses: actions/checkout@v4
        with: { path: base, ref: "${{ github.event.pull_request.base.sha }}", persist-credentials: false }
      # SETUP
      # If your statewalk is not from a published release, install it here as you did on your own machine.
      - name: Install the tools
        run: |
          npm install --global statewalk@VERSION
          TOOLS

      - name: Explore the base
        id: base
        working-directory: "base/FOLDER"
        # A pull request may mend a base that does not start.
        continue-on-error: true
        run: |
          INSTALL
          statewalk explore --config "$SETTINGS" FLAGS --time 3m --out "$RUNNER_TEMP/base" || test $? = 1

      - name: Explore the pull request, and first what it changes
        working-directory: "head/FOLDER"
        env:
          BASE: ${{ steps.base.outcome }}
        run: |
          INSTALL
          if [ "$BASE" = success ]; then set -- --strategy guided --prior "$RUNNER_TEMP/base" --baseline "$RUNNER_TEMP/base"; fi
          statewalk explore --config "$SETTINGS" FLAGS --time 3m --out "$RUNNER_TEMP/head" "$@" || test $? = 1

      - name: Replay what is new on the base, and fail if it is not there
        if: steps.base.outcome == 'success'
        working-directory: "base/FOLDER"
        run: statewalk triage "$RUNNER_TEMP/head" --config "$SETTINGS" FLAGS --markdown "$GITHUB_STEP_SUMMARY"

      - name: With no base to compare with, only show the findings
        if: steps.base.outcome != 'success'
        run: |
          echo "::warning::The base could not be explored, so no finding counts as new."
          cat "$RUNNER_TEMP/head/summary.md" >>"$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: always()
        with: { name: statewalk, path: "${{ runner.temp }}/head" }
