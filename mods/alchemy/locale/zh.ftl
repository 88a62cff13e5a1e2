# Machine-translated, and not checked by a native speaker.

mod-name = 炼金术
mod-description = 播种、采集并熬制草药。按 B 打开坩埚。

cauldron = 坩埚
effects = 效果
help = 走过草药即可采集。点击背包里的药水即可使用。
sow = 在本层播种草药
    .tip = 每层只能播种一次。
sown = 草药破土而出。
brew = 熬制
brewed = 你熬出了{ $item }。
wears-off = { $item }的效果消失了。
poisoned = { $enemy }的脸色变得很难看。
nobody = 这里没有可以下毒的对象。
seconds = { $count } 秒

item-redcap = 红帽菇
item-moonleaf = 月叶草
item-nightshade = 龙葵
item-tonic = 治疗药剂
    .note = 生命 +120
item-fury = 狂怒药剂
    .note = 一段时间内攻击 +8
item-venom = 毒液瓶
    .note = 使最近的敌人中毒

setting-herbs_per_floor = 每层的草药数量
setting-effect_seconds = 效果持续时间
    .description = 以游戏时间的秒计。
setting-sounds = 冒泡和吞咽的声音
