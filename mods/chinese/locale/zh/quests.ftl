# Machine-translated, and not checked by a native speaker.

mod-name = 任务
help = 查看任务日志
no-quests = 还没有任务
entry = { $quest }：{ $note }
paid = 金币 +{ NUMBER($gold, useGrouping: "false") }。
grudge = 一桩旧怨
    .asked = 打败一只蝙蝠，再去告诉幽灵。
    .avenged = 幽灵的仇已经报了。

block-ghost = 幽灵
    .note = 有话要说
ghost = 幽灵
plea = 四十场战斗，毫发无伤。结果在楼梯上被一只蝙蝠吓了一跳。
question = 替他报仇吗？
accept = 乐意效劳
decline = 现在不行
no-hurry = 不急。反正我也没别的事。
thanks = 蝙蝠死了！钱袋拿去吧，反正它老是从我身上漏下去。
boo = 哇！这是友好的问候。
