# Machine-translated, and not checked by a native speaker.

mod-name = 月光
block-night = 夜色
nightfall = 夜幕降临，敌人打起了瞌睡。
sunrise = 太阳升起来了。
ambush = 你趁它打盹时出手：伤害减半。
dawn = { $steps } 步后天亮
dusk = { $steps } 步后天黑
snore = 呼噜
