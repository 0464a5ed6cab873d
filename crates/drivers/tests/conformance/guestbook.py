"""The guestbook of the conformance suite, in GTK 3."""
import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

window, box = Gtk.Window(title="Guestbook"), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
guest, subscribes, entry = Gtk.Entry(), Gtk.CheckButton(label="Subscribe"), Gtk.Label()
sign, remove = Gtk.Button(label="Sign"), Gtk.Button(label="Remove", sensitive=False)


def on_sign(_):
    entry.set_text(f"Signed by {guest.get_text()}")
    guest.set_text("")
    remove.set_sensitive(True)


def on_remove(_):
    dialog = Gtk.Dialog(title="Remove all?", transient_for=window, modal=True)
    dialog.add_buttons("Yes", 1, "No", 0)
    agrees = dialog.run() == 1
    dialog.destroy()
    if agrees and subscribes.get_active():
        raise ValueError("a subscriber has no entry")


for part in (Gtk.Label(label="Name"), guest, subscribes, sign, remove, entry):
    box.add(part)
sign.connect("clicked", on_sign)
remove.connect("clicked", on_remove)
window.add(box)
window.show_all()
Gtk.main()
