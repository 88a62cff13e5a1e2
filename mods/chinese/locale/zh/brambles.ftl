# Machine-translated, and not checked by a native speaker.

mod-name = 荆棘
block-brambles = 荆棘
cost = 生命 -{ $hp }
cut = 你砍倒了荆棘。
scratch = 荆棘划伤了你：生命 -{ $hp }。
