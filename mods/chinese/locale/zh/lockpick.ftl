# Machine-translated, and not checked by a native speaker.

mod-name = 撬锁
jiggle = 你晃了晃钥匙……
whole = ……它完好地拔了出来！
snaps = ……它断了。
