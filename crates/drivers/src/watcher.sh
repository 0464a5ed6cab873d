#!/bin/sh
# Ends process group $1 once standard input closes. With a folder as $2, ends it at once and removes that.
read -r _
if [ -z "${2-}" ]; then
  kill -s TERM -- "-$1"
  tries=0
  while [ "$tries" -lt 40 ] && kill -s 0 -- "-$1"; do
    tries=$((tries + 1))
    sleep 0.05
  done
fi
kill -s KILL -- "-$1"
if [ -n "${2-}" ]; then
  rm -rf -- "$2" || { sleep 0.2; chmod -R u+rwx -- "$2"; rm -rf -- "$2"; }
fi
