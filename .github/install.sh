#!/usr/bin/env bash
# The first step of action.yml. It takes the program from the release that the action's version names.
set -euo pipefail
command -v statewalk && exit
folder=$RUNNER_TEMP/statewalk
mkdir -p "$folder"
version=$(sed -n 's/^version = "\(.*\)".*/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
case $RUNNER_ARCH in ARM64) processor=aarch64 ;; *) processor=x86_64 ;; esac
case $RUNNER_OS in
  Windows) name=statewalk-$version-$processor-pc-windows-msvc archive=$name.zip ;;
  macOS) name=statewalk-$version-$processor-apple-darwin archive=$name.tar.gz ;;
  *) name=statewalk-$version-$processor-unknown-linux-gnu archive=$name.tar.gz ;;
esac

cd "$folder"
download() { curl --fail --silent --show-error --location --retry 3 --remote-name "$GITHUB_SERVER_URL/$REPOSITORY/releases/download/v$version/$1"; }
if [[ $REPOSITORY ]] && download SHA256SUMS; then
  download "$archive"
  if command -v sha256sum >/dev/null; then sums=(sha256sum); else sums=(shasum -a 256); fi
  grep -F "  $archive" SHA256SUMS | "${sums[@]}" -c -
  if [[ $archive == *.zip ]]; then unzip -qo "$archive"; else tar -xzf "$archive"; fi
else
  echo "::notice::There is no release v$version of statewalk, so it is built from its source. That takes some minutes."
  cargo install --locked --path "$GITHUB_ACTION_PATH/crates/statewalk" --root "$name"
fi
echo "$folder/$name/bin" >>"$GITHUB_PATH"
