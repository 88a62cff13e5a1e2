# Machine-translated, and not checked by a native speaker.

mod-name = 商店
shop = 商店
purse = 你有 { $points } 分。
price = { $points } 分
paddle = 更宽的挡板
life = 多一条命
setting-price = 挡板的价格
