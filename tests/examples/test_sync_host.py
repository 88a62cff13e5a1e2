"""What a game with a plain loop relies on."""

import signal
import sys

import pytest

from modhost import Host, SyncHost

BUSY_MOD = """
def awake(mod):
    async def nap():
        await mod.wait(0)
    mod.every(0.01, nap)

def destroy(mod):
    mod.storage["destroyed"] = True
"""


@pytest.fixture
def busy(tmp_path):
    (tmp_path / "busy.py").write_text(BUSY_MOD)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: SyncHost(object(), tmp_path)
    signal.signal(signal.SIGINT, previous)


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def press_ctrl_c_at_call(number):
    def count(frame, event, argument):
        nonlocal number
        number -= event == "call"
        if not number:
            sys.setprofile(None)
            signal.raise_signal(signal.SIGINT)

    sys.setprofile(count)


def test_sync_host_has_the_members_of_host():
    assert public(SyncHost(object())) == public(Host(object()))


@pytest.mark.parametrize("call", range(1, 400, 13))
def test_ctrl_c_anywhere_in_a_tick_unloads_the_mods_without_a_fault(busy, call):
    def play(host):
        press_ctrl_c_at_call(call)
        for _ in range(100):
            host.tick()

    with pytest.raises(KeyboardInterrupt), busy() as host:
        play(host)
    assert (host.mods["busy"].storage, host.faults) == ({"destroyed": True}, [])
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_ctrl_c_ends_a_run_that_would_never_end(busy):
    async def forever():
        signal.raise_signal(signal.SIGINT)
        await host.clock.wait(1e12)

    with pytest.raises(KeyboardInterrupt), busy() as host:
        host.run(forever)
    assert (host.mods["busy"].storage, host.faults) == ({"destroyed": True}, [])


def test_ctrl_c_during_start_up_unloads_the_mods(busy, tmp_path):
    (tmp_path / "late.py").write_text("import signal\nsignal.raise_signal(signal.SIGINT)")
    host = busy()
    with pytest.raises(KeyboardInterrupt):
        host.__enter__()
    assert host.mods["busy"].storage == {"destroyed": True}


def test_ctrl_c_ends_code_that_never_yields(busy):
    def stuck():
        signal.raise_signal(signal.SIGINT)
        while True:
            pass

    with pytest.raises(KeyboardInterrupt), busy() as host:
        host.run(stuck)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_ctrl_c_is_repeated_if_a_finalizer_swallows_it(busy):
    class Stuck:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)
            while True:
                pass

    def stuck():
        Stuck()
        while True:
            pass

    with pytest.raises(KeyboardInterrupt), busy() as host:
        host.run(stuck)


def test_the_games_own_signal_handler_is_left_alone(busy):
    heard = []
    signal.signal(signal.SIGINT, lambda number, frame: heard.append(number))
    with busy() as host:
        host.run(signal.raise_signal, signal.SIGINT)
    assert heard == [signal.SIGINT]
