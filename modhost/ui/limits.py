"""The fixed limits of panels and sounds."""

from modhost.core.limits import MEGABYTE, FixedLimit

WIDGETS = FixedLimit(5_000, "widgets and shapes in a panel", "Show them a page at a time.")
WIDGET_DEPTH = FixedLimit(12, "levels of widgets", "Flatten the panel.")
WIDGET_TEXT = FixedLimit(5_000, "characters in a widget's text", "Shorten it.")
WIDGET_PIXELS = FixedLimit(4_096, "pixels in a widget's size or position", "Make it smaller.")
PANELS = FixedLimit(50, "panels of one mod", "Cancel those that are no longer needed.")
SOUND_BYTES = FixedLimit(8 * MEGABYTE, "bytes in a sound", "Play it with mod.sound.music.")
