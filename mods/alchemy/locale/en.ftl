cauldron = Cauldron
effects = Effects
help = Walk over herbs to pick them. Click a potion that you carry to use it.
sow = Sow herbs on this floor
    .tip = Each floor takes seeds once.
sown = Herbs spring up.
brew = Brew
brewed = You brew a { $item }.
wears-off = The { $item } wears off.
poisoned = The { $enemy } turns a bad colour.
nobody = There is nobody here to poison.
seconds = { $count ->
    [one] 1 second
   *[other] { $count } seconds
}

item-redcap = redcap
item-moonleaf = moonleaf
item-nightshade = nightshade
item-tonic = healing tonic
    .note = +120 hp
item-fury = draught of fury
    .note = +8 atk for a while
item-venom = flask of venom
    .note = poisons the nearest enemy

setting-herbs_per_floor = Herbs on each floor
setting-effect_seconds = Effects last
    .description = In seconds of game time.
setting-sounds = Bubbling and gulping
