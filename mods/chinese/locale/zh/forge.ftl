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
