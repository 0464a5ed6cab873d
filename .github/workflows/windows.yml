name: windows

on:
  workflow_dispatch:
  push:
    branches: [main]
    paths: [crates/drivers/**, .github/workflows/windows.yml]

permissions:
  contents: read

jobs:
  notepad:
    # It has the classic Notepad. That of later systems is started by a launcher.
    runs-on: windows-2022
    timeout-minutes: 30
    defaults: { run: { shell: bash } }
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - run: cargo build --release --locked
      - name: Explore Notepad, without writing or printing anything
        run: |
          printf '[[avoid]]\ncontrol = "%s"\n' 'Save*' 'Open*' 'Print*' 'New Window' 'Search with*' 'View Help' 'Send Feedback' > notepad.toml
          target/release/statewalk explore --config notepad.toml --out run --time 120s --no-sandbox -- notepad.exe
      - name: It has found the menus and a dialog
        run: |
          target/release/statewalk export run --view tree --format json > tree.json
          jq -e 'any(.nodes[]; .path == ["Edit", "Undo"]) and any(.nodes[]; .kind == "window" and .modal)' tree.json
      - uses: actions/upload-artifact@v4
        if: always()
        with: { name: notepad, path: run }
