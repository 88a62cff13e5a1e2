# The overlay's words. A mod translates them in locale/LANGUAGE/modhost.ftl.

mods = Mods
mods-count = { $first } to { $last } of { $count }
mods-none = none yet
mods-drop = Drop a file here to install it.
mods-switch = switch
mods-move-up = move up
mods-move-down = move down
mods-hold = hold version
mods-release = release
mods-held = held
kind-lua = Lua, sandboxed
kind-python = Python, full rights
kind-sandboxed = Python, sandboxed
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
settings-keys = Keys
keys-press = Press a key…
keys-hint = { $reset } goes back to { $default }. { $cancel } cancels.
keys-shared = { $id } shares its key with { $others }
keys-use = Use

presets = presets
presets-title = Presets
presets-hint = A preset keeps which mods are on, their order and their settings.
presets-current = in use
presets-use = Use
presets-save = Save
presets-delete = Delete
presets-sure = Really?

# A game controller's buttons.
button-a = A
button-b = B
button-x = X
button-y = Y
button-lb = LB
button-rb = RB
button-back = Back
button-start = Start
button-up = Up
button-down = Down
button-left = Left
button-right = Right
hold-button = hold { $button }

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
