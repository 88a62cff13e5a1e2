help = read your quest log
no-quests = no quests yet
entry = { $quest }: { $note }
paid = +{ NUMBER($gold, useGrouping: "false") } gold.
grudge = An old grudge
    .asked = beat a bat, and tell the ghost.
    .avenged = the ghost is avenged.

block-ghost = ghost
    .note = wants a word
ghost = Ghost
plea = Forty battles without a scratch. Then a bat startled me on the stairs.
question = Avenge him?
accept = Gladly
decline = Not now
no-hurry = No hurry. I have nothing else on.
thanks = A bat, slain! Take my purse. It keeps falling through me anyway.
boo = Boo. Fondly.
