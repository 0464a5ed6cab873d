name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component rustfmt,clippy && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run
        env:
          # The runner's AppArmor rules allow the sandbox of this browser alone.
          CHROME: google-chrome

  # The other tests need a private Linux desktop, Firefox, solvers or a shell of Unix.
  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults: { run: { shell: bash } }
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --workspace --locked --no-fail-fast --lib --bins
      - run: cargo test --workspace --locked --no-fail-fast --test command -- any_system init::projects triage
      - run: echo "$GITHUB_WORKSPACE/target/debug" >>"$GITHUB_PATH"
      - name: The action, with no further arguments
        uses: ./
        with: { target: crates/statewalk/tests/pages/sound.html }
