# The tower in Simplified Chinese. Machine-translated, and not checked by a native speaker.

title = 魔塔

## Tips

take = 你拿到了{ $item }。
take-with-note = 你拿到了{ $item }：{ $note }。
take-drop = 你拿走了它的{ $item }。
win = 魔塔是你的了。你赢了！
lose = 你倒下了，游戏结束。请读取存档，或重新开始。
blocked = 此路不通。
door-locked = 门锁着。你没有{ $key_name }。
door-opens = { $key_name }在锁里转动了。
door-stuck = 门纹丝不动。你收回了钥匙。
stairs-nowhere = 这段楼梯不通往任何地方。
arrive = { $floor }。
fight-harmless = 你伤不了{ $enemy }。先去提升攻击。
fight-too-costly = 打败{ $enemy }要损失 { $damage } 点生命，而你只有 { $hp } 点。
fight-won = 你打败了{ $enemy }：生命 -{ $damage }，金币 { $gold }。
stop-short = 你没能走到 ({ $x }, { $y })。

## Replies

no-floor = 你不在任何楼层。
no-way-to = 从这里走不到 ({ $x }, { $y })。
fallen = 你已倒下，走不动了。
new-game = 新游戏开始了
use-not-carried = 你身上没有{ $item }。
use-refused = 现在无法使用{ $item }。

## Descriptions

stat-hp = 生命
stat-atk = 攻击
stat-defence = 防御
stat-shield = 护盾
stat-gold = 金币
mod-absent = 来自未加载的模组
enemy-special = { $enemy }{ $note }（{ $special }）。
unknown-special = 有独门绝技
legend-harmless = 你伤不了它
legend-cost = 损失 { $damage } 点生命
legend-too-costly = 损失 { $damage } 点生命，太多了
legend-drop = { $cost }，带着{ $item }
legend-squeeze = 可以挤过去
card-harmless = 你伤不了它。
card-cost = 损失 { $damage } 点生命。
card-too-costly = 损失 { $damage } 点生命：太多了。
card-drop = 带着{ $item }。

## The window

carrying = 背包
mods = 模组
latest = 最新消息
no-way = 走不到
how-to-walk = 用方向键或点击行走
how-to-steer = 用摇杆或十字键行走
open-mods = 模组
open-console = 控制台
save = 存档
restore = 读档
saved = 已存档。按 F9 可回到这里。
restored = 已读档。
no-save = 还没有快速存档。按 F5 存档。
look-around = 四处看看
quit = 退出
save-and-quit = 存档并退出
quit-unsaved = 不存档退出
stay = 留下
modal-won = 魔塔是你的了
    .text =
        你剩下 { $hp } 点生命，这就是你的得分。
        换一种顺序也许能剩得更多。
modal-lost = 你倒下了
    .text = 王冠仍留在塔中。
modal-quit = 要离开魔塔吗？
    .text = 你还有未保存的进度。
replay-play = 播放
replay-pause = 暂停
replay-step = 单步
replay-faster = 加速
replay-slower = 减速
replay-differs = 从第 { $step } 步起不同
replay-matches = 全部 { $steps } 步一致。按 Esc 关闭。

## The shop

shopkeeper = 奥迪尔
shop-greeting = 有客人！还是活的！小心那锅汤。
shop-story = 我当年也是为王冠而来。后来我发现英雄们肯为一颗铆钉出多少钱。
shop-prompt = 每样 { $price } 金币，过时不候。你有 { $gold } 金币。
shop-atk = 磨刀石：攻击 +{ $amount }
shop-defence = 铆钉：防御 +{ $amount }
shop-hp = 热汤：生命 +{ $amount }
shop-short = 还差 { $gold } 金币。去打点什么吧。
shop-leave = 离开
shop-farewell = 欢迎再来。大多数人没能再来。

## The story

lich = 巫妖
lich-greeting = 三百年了，你们没有一个人进门擦过脚。
lich-boast = 我先出手，而且出手两次。这样省时间。
lich-prompt = 他等着你的回答。
lich-crown = 我是为王冠而来的。
lich-crown-reply = 我当年也是。看看它把我的气色弄成了什么样。
lich-odile = 奥迪尔向你问好。
lich-odile-reply = 她的铆钉还卖那么贵吗？
lich-last-words = 那就拿去吧。它夹耳朵。
ending-crown = 王冠比看上去要轻。它夹耳朵。
ending-market = 远在塔下，集市一片欢呼。奥迪尔涨价了。
ending-score = 剧终。你的得分是剩下的生命：{ $hp }。

## Content

block-brazier = 火盆
block-stairs_up = 上楼梯
block-stairs_down = 下楼梯
block-yellow_door = 黄门
block-blue_door = 蓝门
block-red_door = 红门
block-stall = 货摊
block-floor = 地板
block-cobbles = 石子路
block-moss = 苔藓
block-marble = 大理石
block-carpet = 地毯
block-shopkeeper = 店主
    .note = 营业中
item-yellow_key = 黄钥匙
item-blue_key = 蓝钥匙
item-red_key = 红钥匙
item-crown = 王冠
    .note = 拿到它就能获胜
item-potion = 药水
    .note = 生命 +60
item-elixir = 灵药
    .note = 生命 +200
item-ruby = 红宝石
    .note = 攻击 +3
item-sapphire = 蓝宝石
    .note = 防御 +3
item-sword = 铁剑
    .note = 攻击 +10
item-runeblade = 符文剑
    .note = 攻击 +15
item-shield = 盾牌
    .note = 防御 +10
item-ring = 戒指
    .note = 防御 +8
item-amulet = 护身符
    .note = 护盾 +20
enemy_kind-slime = 史莱姆
enemy_kind-bat = 蝙蝠
enemy_kind-skeleton = 骷髅
enemy_kind-knight = 骑士
enemy_kind-thief = 盗贼
enemy_kind-duelist = 剑客
enemy_kind-vampire = 吸血鬼
enemy_kind-golem = 石像
enemy_kind-turnkey = 狱卒
enemy_kind-wizard = 巫师
enemy_kind-mimic = 拟态怪
enemy_kind-priest = 祭司
enemy_kind-thorn_knight = 荆棘骑士
enemy_kind-guard = 卫兵
enemy_kind-lich = 巫妖
special-mimic = 模仿
    .note = 会复制你的攻击和防御
special-solid = 坚固
    .note = 每次只受 1 点伤害
special-vampire = 吸血
    .note = 会先吸走你现有生命的 $ratio
special-magic = 魔攻
    .note = 无视你的防御
special-multi_hit = 连击
    .note = 每回合攻击 $hits 次
special-first_strike = 先攻
    .note = 比你先出手
special-armour_break = 破甲
    .note = 会先造成你防御 0.9 倍的伤害
special-purify = 净化
    .note = 会先造成你护盾 3 倍的伤害
special-counter = 反击
    .note = 每次反弹你攻击的 0.1

## Floors, whose English is in their Tiled files

map-floor-1 = 第 1 层：门楼
map-floor-2 = 第 2 层：军械库
    .hint = 先拿武器：之后的每场战斗都更轻松。
map-floor-3 = 第 3 层：集市街
    .hint = 货摊挡着路，但人多的时候可以挤过去。
map-floor-4 = 第 4 层：地下墓室
    .hint = 狱卒带着红钥匙巡逻。你越虚弱，吸血鬼吸得越少。
map-floor-5 = 第 5 层：镜厅
    .hint = 每一翼都有两个入口。挑一个适合你的守卫。
map-floor-6 = 第 6 层：王座厅
    .hint = 金币对死人没有用。进红门之前把它花掉。
