# shellcheck shell=sh
# The phone's commands. Those that ask are answered from files in $PHONE, and those that act are noted there.
note() { printf '%s\0' "$@" >>"$PHONE/calls"; printf '\1\0' >>"$PHONE/calls"; }
input() { note "$@"; }
am() { note start; }
wm() { echo 'Physical size: 1080x1920'; }
cmd() { printf 'priority=0 match=0x108000\n%s/.MainActivity\n' "$PACKAGE"; }
uiautomator() { cat "$PHONE/dump"; echo 'UI hierchary dumped to: /dev/tty'; }
dumpsys() { cat "$PHONE/$1"; }
screencap() { cat "$PHONE/screen"; }
settings() { if [ "$1" = get ]; then echo 0; else note "$3" "$4"; fi; }
logcat() { if [ "$1" = -d ]; then cat "$PHONE/log"; else note forget; fi; }
pm() {
  [ "$2" = "$PACKAGE" ] || return
  if [ "$1" = path ]; then echo package:/data/app/base.apk; else note clear; echo Success; fi
}
