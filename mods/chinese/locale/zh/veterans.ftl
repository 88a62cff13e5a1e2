# Machine-translated, and not checked by a native speaker.

mod-name = 老兵
shield-note = 防御 +12
