def awake(mod):
    hero = mod.game.hero

    def pray():
        gift = 3
        mod.keep(lambda: hero.add_modifier("defence", flat=gift), seconds=15)
        mod.after(12, lambda: mod.storage.update(gift=gift))

    mod.command("pray", pray)
