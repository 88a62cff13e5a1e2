# Once the mod is unloaded, the floor shows the title and hint in forge.tmx.
map-forge = The forge
    .hint = Come back when you can end a fight quickly.
block-trapdoor = trapdoor
    .note = warm to the touch
item-hammer = hammer
    .note = +10% atk
enemy_kind-salamander = salamander
special-kindle = kindle
    .note = burns $heat hotter with each turn
setting-heat = Heat
