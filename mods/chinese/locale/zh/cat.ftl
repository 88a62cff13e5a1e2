# Machine-translated, and not checked by a native speaker.

mod-name = 猫
block-cat = 猫
    .note = 试试 `pet`
help = 摸摸猫
purrs = 猫发出呼噜声。
rolls = 猫打了个滚。
bites = 猫轻轻咬了你一口。
pretends = 猫假装不认识你。
