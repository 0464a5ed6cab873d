# docs/releasing.md says how this is used. Only a tag publishes anything.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  workflow_dispatch:

permissions:
  contents: read

defaults: { run: { shell: bash } }

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.13" }
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: python -m pip install -r packaging/requirements.txt
      - run: python packaging/build.py
      - name: Get a browser where the runner has none
        if: matrix.os == 'ubuntu-24.04-arm'
        run: sudo snap install chromium
      - name: Install each package, and let it find the demo's bug
        run: python checks/packages.py target/packages
      - uses: actions/upload-artifact@v4
        with: { name: "${{ matrix.os }}", path: target/packages, if-no-files-found: error }

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      # Each machine has packed the launcher, and one of those is enough.
      - uses: actions/download-artifact@v4
        with: { path: built }
      - name: Gather the packages, whose version must be the tag's
        run: |
          mkdir archives wheels npm
          cp built/*/*.tar.gz built/*/*.zip archives
          cp built/*/*.whl wheels
          cp built/*/statewalk-{linux,darwin,win32}-*.tgz "built/ubuntu-24.04/statewalk-${GITHUB_REF_NAME#v}.tgz" npm
          cd archives && sha256sum statewalk-* >SHA256SUMS
      - uses: pypa/gh-action-pypi-publish@release/v1
        with: { packages-dir: wheels, skip-existing: true }
      - uses: actions/setup-node@v4
        with: { node-version: 24, registry-url: "https://registry.npmjs.org" }
      - name: Publish to npm, with the launcher last
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          for package in ./npm/statewalk-{linux,darwin,win32}-*.tgz "./npm/statewalk-${GITHUB_REF_NAME#v}.tgz"; do
            name=$(tar -xOf "$package" package/package.json | jq -r '.name + "@" + .version')
            npm view "$name" version 2>/dev/null | grep -q . || npm publish --access public "$package"
          done
      - name: Make the release that the action takes its program from
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" archives/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
