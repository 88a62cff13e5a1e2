# The tower's words. A mod translates them in locale/LANGUAGE/game.ftl.

title = The tower

## Tips

take = You take the { $item }.
take-with-note = You take the { $item }: { $note }.
take-drop = You take its { $item }.
win = The tower is yours. You win!
lose = You have fallen, and the game is lost. Restore a save, or start again.
blocked = The way is blocked.
door-locked = The door is locked. You have no { $key_name }.
door-opens = The { $key_name } turns in the lock.
door-stuck = The door does not budge. You take the key back.
stairs-nowhere = These stairs lead nowhere.
arrive = { $floor }.
fight-harmless = You cannot hurt the { $enemy }. Find more atk first.
fight-too-costly = The { $enemy } would cost { $damage } hp, and you have { $hp }.
fight-won = You beat the { $enemy }: -{ $damage } hp, { $gold } gold.
stop-short = You stop short of ({ $x }, { $y }).

## Replies

no-floor = you are on no floor.
no-way-to = there is no way to ({ $x }, { $y }) from here.
fallen = you have fallen, and can walk no further.
new-game = a new game has begun
use-not-carried = you carry no { $item }.
use-refused = the { $item } cannot be used now.

## Descriptions

stat-hp = hp
stat-atk = atk
stat-defence = defence
stat-shield = shield
stat-gold = gold
mod-absent = from a mod that is not loaded
enemy-special = The { $enemy } { $note } ({ $special }).
unknown-special = has a trick of its own
legend-harmless = you cannot hurt it
legend-cost = costs { $damage } hp
legend-too-costly = costs { $damage } hp, too many
legend-drop = { $cost }, has the { $item }
legend-squeeze = squeeze past
card-harmless = You cannot hurt it.
card-cost = Costs { $damage } hp.
card-too-costly = Costs { $damage } hp: too many.
card-drop = Has the { $item }.

## The window

carrying = Carrying
mods = Mods
latest = Latest
no-way = No way
how-to-walk = Arrow keys or a click to walk
how-to-steer = Stick or D-pad to walk
open-mods = mods
open-console = console
save = save
restore = restore
saved = Saved. F9 comes back here.
restored = Restored.
no-save = There is no quick save yet. F5 makes one.
look-around = look around
quit = quit
save-and-quit = save and quit
quit-unsaved = quit without saving
stay = stay
modal-won = The tower is yours
    .text =
        You kept { $hp } hp, and that is your score.
        Another order may keep more.
modal-lost = You have fallen
    .text = The tower keeps its crown.
modal-quit = Leave the tower?
    .text = You have progress that is not saved.
replay-play = play
replay-pause = pause
replay-step = step
replay-faster = faster
replay-slower = slower
replay-differs = differs from step { $step }
replay-matches = All { $steps } steps match. Esc closes.

## The shop. A save finds its place in a script by this English text.

shopkeeper = Odile
shop-greeting = A customer! With a pulse! Mind the soup.
shop-story = I came for the crown myself, once. Then I saw what heroes will pay for a rivet.
shop-prompt = Anything for { $price } gold, while that lasts. You have { $gold }.
shop-atk = A whetstone: +{ $amount } atk
shop-defence = A rivet: +{ $amount } defence
shop-hp = Hot soup: +{ $amount } hp
shop-short = That is { $gold } gold short. Go and hit something.
shop-leave = Leave
shop-farewell = Do come back. Most don't.

## The story

lich = The lich
lich-greeting = Three hundred years, and not one of you has wiped your feet.
lich-boast = I strike first and I strike twice. It saves so much time.
lich-prompt = He waits for an answer.
lich-crown = I came for the crown.
lich-crown-reply = So did I. Look what it does for the complexion.
lich-odile = Odile says hello.
lich-odile-reply = Does she still charge that much for a rivet?
lich-last-words = Take it, then. It pinches behind the ears.
ending-crown = The crown is lighter than it looks. It pinches behind the ears.
ending-market = Far below, the market cheers. Odile puts up her prices.
ending-score = The end. Your score is the hp that you kept: { $hp }.

## Content. A `.note` serves only while the definition's own note is this English one.

block-brazier = brazier
block-stairs_up = stairs up
block-stairs_down = stairs down
block-yellow_door = yellow door
block-blue_door = blue door
block-red_door = red door
block-stall = stall
block-floor = floor
block-cobbles = cobbles
block-moss = moss
block-marble = marble
block-carpet = carpet
block-shopkeeper = shopkeeper
    .note = open
item-yellow_key = yellow key
item-blue_key = blue key
item-red_key = red key
item-crown = crown
    .note = take it to win
item-potion = potion
    .note = +60 hp
item-elixir = elixir
    .note = +200 hp
item-ruby = ruby
    .note = +3 atk
item-sapphire = sapphire
    .note = +3 defence
item-sword = sword
    .note = +10 atk
item-runeblade = runeblade
    .note = +15 atk
item-shield = shield
    .note = +10 defence
item-ring = ring
    .note = +8 defence
item-amulet = amulet
    .note = +20 shield
enemy_kind-slime = slime
enemy_kind-bat = bat
enemy_kind-skeleton = skeleton
enemy_kind-knight = knight
enemy_kind-thief = thief
enemy_kind-duelist = duelist
enemy_kind-vampire = vampire
enemy_kind-golem = golem
enemy_kind-turnkey = turnkey
enemy_kind-wizard = wizard
enemy_kind-mimic = mimic
enemy_kind-priest = priest
enemy_kind-thorn_knight = thorn knight
enemy_kind-guard = guard
enemy_kind-lich = lich
special-mimic = mimic
    .note = copies your atk and defence
special-solid = solid
    .note = takes only 1 from each strike
special-vampire = vampire
    .note = first drains $ratio of the hp that you have
special-magic = magic
    .note = ignores your defence
special-multi_hit = multi hit
    .note = strikes $hits times a turn
special-first_strike = first strike
    .note = strikes before you do
special-armour_break = armour break
    .note = first deals 0.9 of your defence
special-purify = purify
    .note = first deals 3 times your shield
special-counter = counter
    .note = returns 0.1 of your atk with each strike
