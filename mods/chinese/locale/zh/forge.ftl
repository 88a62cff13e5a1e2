# Machine-translated, and not checked by a native speaker.

mod-name = 锻造炉
mod-description = 市场下面的锻造炉，有火蜥蜴，还有一把值得挨烫的锤子。
map-forge = 锻造炉
    .hint = 等你能速战速决时再来。
block-trapdoor = 活板门
    .note = 摸起来是热的
item-hammer = 锤子
    .note = 攻击 +10%
enemy_kind-salamander = 火蜥蜴
special-kindle = 引燃
    .note = 每回合的灼烧增加 $heat 点
setting-heat = 热度
smith = 铁匠
smith-help = 在锻造炉里和铁匠交谈
smith-away = 铁匠在市场下面的锻造炉里。
smith-greeting = 你的剑已经钝了。
smith-offer = 花 { $gold } 金币磨剑吗？
smith-poor = 带够金币再来。
yes = 好
no = 不用
