# The overlay's words. A mod translates them in locale/LANGUAGE/modhost.ftl.

mods = Mods
mods-count = { $first } to { $last } of { $count }
mods-none = none yet
mods-hint = Enter switches a mod. Drop a file here to install it.
kind-lua = Lua, sandboxed
kind-python = Python, full rights
kind-data = no code
state-loaded = loaded
state-unloaded = unloaded
state-waiting = waiting
state-failed = failed
installed = { $id } installed
installed-python = { $id } installed: Python, full rights
installed-but = { $id } is installed, but { $state }: { $problem }

settings = settings
settings-title = Settings
settings-none = No mod has settings.
settings-language = Language
settings-volume = Volume

console-hint = help lists the commands. Tab completes, and Up recalls.
panel-broken = This panel has a fault. F1 shows it.

dialogue-back = back
dialogue-skip = skip
dialogue-next = next
dialogue-more = more
dialogue-more-choices = { $count } more
hold-ctrl = hold Ctrl

store = get mods
store-title = Get mods
store-search = Search
store-none = No mod matches.
store-install = Install
store-update = Update
store-update-all = Update all
store-remove = Remove
store-trust = Trust
    .question = { $id } is Python, which runs with your full rights, like any program. Go ahead only if you trust whoever made it.
store-missing = The save had these too: { $ids }
store-fetch = Get them
store-yes = Go ahead
store-no = Cancel
store-working = Working…
store-nothing = There is nothing to change.
