# Machine-translated, and not checked by a native speaker.

mod-name = 战利品
item-snack = 点心
    .note = 生命 +25
eaten = 你吃掉了点心：生命 +25。
dropped = 它掉下了一块点心。
