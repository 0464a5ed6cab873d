#!/usr/bin/python3
"""A small GTK 3 program. Its first argument names the fault that is planted in it."""
import os
import socket
import sys
import time
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

FAULT = sys.argv[1] if len(sys.argv) > 1 else ""
window = Gtk.Window(title="Ledger")
entry, said, strict = Gtk.Entry(), Gtk.Label(), Gtk.CheckButton(label="Strict")
entry.get_accessible().set_name("Entry")
items = {}


def dialog(title, *content, modal=True):
    box = Gtk.Dialog(title=title, transient_for=window, modal=modal)
    box.add_button("Close", Gtk.ResponseType.CLOSE)
    for widget in content:
        box.get_content_area().add(widget)
    box.connect("response", lambda *_: box.hide())
    box.connect("delete-event", lambda *_: box.hide_on_delete())
    box.get_content_area().show_all()
    return box


def button(label, action):
    made = Gtk.Button(label=label)
    made.connect("clicked", lambda _: action())
    return made


def post():
    if strict.get_active():
        print("cannot post strictly", file=sys.stderr, flush=True)
        faults = {"crash": os.abort, "exit": lambda: os._exit(7), "hang": lambda: time.sleep(600),
                  "critical": lambda: window.resize(0, 0), "throw": lambda: 1 / 0}
        faults.get(FAULT, str)()
    said.set_text("Lost" if FAULT == "changed" else f"Posted {entry.get_text()}")
    entry.set_text("")


def surroundings():
    """Tries what a sandbox forbids: the arguments are a file to write and a port of the test's own."""
    def works(attempt):
        try:
            attempt()
        except OSError:
            return False
        return True
    facts = {"file": works(lambda: Path(sys.argv[2]).write_text("changed")),
             "network": works(lambda: socket.create_connection(("127.0.0.1", int(sys.argv[3])), 2)),
             "home": works(lambda: Path.home().joinpath("made").touch(exist_ok=False)),
             "fixture": works(lambda: Path("seed.txt").write_text(Path("seed.txt").read_text() + " changed"))}
    return "May use: " + " ".join(name for name, holds in facts.items() if holds)


currency = Gtk.ComboBoxText()
currency.get_accessible().set_name("Currency")
for name in ("Euro", "Yen", "Peso"):
    currency.append_text(name)
currency.set_active(0)
rules = dialog("Rules", strict)
options = dialog("Options", currency, button("Rules…", rules.present))
rules.set_transient_for(options)
about = dialog("About", Gtk.Label(label="A ledger"), modal=False)

bar = Gtk.MenuBar()
for title, commands in {"File": {"Post": post, "Quit": Gtk.main_quit},
                        "Tools": {"Options…": options.present, "About": about.present}}.items():
    opener, menu = Gtk.MenuItem(label=title), Gtk.Menu()
    opener.set_submenu(menu)
    bar.append(opener)
    for label, command in commands.items():
        items[label] = Gtk.MenuItem(label=label)
        items[label].connect("activate", lambda _, command=command: command())
        menu.append(items[label])
items["Post"].set_sensitive(False)
entry.connect("changed", lambda _: items["Post"].set_sensitive(bool(entry.get_text())))

column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for widget in (bar, entry, said):
    column.add(widget)
if FAULT == "surroundings":
    column.add(button(surroundings(), str))
window.add(column)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
