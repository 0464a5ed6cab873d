#!/bin/sh
# Cargo calls this in place of the compiler for the workspace's own crates. Clippy lints them as it compiles them.
exec clippy-driver "$@" -D warnings
