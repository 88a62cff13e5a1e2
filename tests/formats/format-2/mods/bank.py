from collections import Counter, deque


def awake(mod):
    def lend():
        log = mod.storage.setdefault("log", deque(maxlen=2))
        mod.storage["odd"] = {(1, 2): {3}, b"\xff": Counter("aa")}
        mod.after(10, lambda gold=7: log.append(gold))

    mod.command("lend", lend)
