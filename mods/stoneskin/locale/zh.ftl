# Machine-translated, and not checked by a native speaker.

mod-name = 石肤
mod-description = 坩埚的又一个配方。
item-salve = 石肤药膏
    .note = 一段时间内防御 +10
