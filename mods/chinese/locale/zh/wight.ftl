# Machine-translated, and not checked by a native speaker.

mod-name = 尸妖
enemy_kind-wight = 尸妖
help = 召唤一只尸妖
rises = 一只尸妖在你身旁升起。
rises-again = 尸妖再次站起，并诅咒了你。
enough = 一只尸妖就够了。
no-room = 这里没有地方容纳尸妖。
phase-1 = 尸妖
phase-2 = 挣脱束缚的尸妖
phase-3 = 暴怒的尸妖
hp = 生命 { $hp }
cursed = 诅咒：{ $seconds } 秒
