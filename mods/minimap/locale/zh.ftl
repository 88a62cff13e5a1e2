# Machine-translated, and not checked by a native speaker.

mod-name = 小地图
mod-description = 本层的小地图，标出你能打败的敌人。
title = 地图
legend = 绿色的敌人你能打败，红色的不能。
setting-cell_size = 格子大小
setting-corner = 位置
    .top_left = 左上
    .top_right = 右上
    .bottom_left = 左下
    .bottom_right = 右下
