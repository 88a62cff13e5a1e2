# Machine-translated, and not checked by a native speaker.

mod-name = 成就
help = 列出你的成就
earned = 达成成就：{ $title }！
next = 下一个：{ $how }（{ $done }/{ $needs }）
progress = { $title }：{ $how }（{ $done }/{ $needs }）

kills = 除害能手
    .how = 打败 { $needs } 个敌人
finds = 收藏家
    .how = 捡起 { $needs } 件东西
wounds = 皮外伤而已
    .how = 损失 { $needs } 点生命
climbs = 步步高升
    .how = 走一次楼梯
