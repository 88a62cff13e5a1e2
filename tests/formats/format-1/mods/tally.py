def awake(mod):
    mod.command("roll", lambda: mod.storage.setdefault("rolls", []).append(mod.random.random()))
