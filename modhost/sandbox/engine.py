"""wasmtime: one engine for the process, and an instance of the guest for each mod.

Calls go through its C functions, since its Python classes take ten times as long. The guest is
given none of WASI but a clock, random bytes, and an empty environment with no folders.
"""

import ctypes
import functools
import math
import opcode
import platform
import random
import sys
from collections.abc import Callable, Sequence
from ctypes import c_char, c_char_p, c_double, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any, Final, Protocol, TypeAlias

import wasmtime
from wasmtime import _ffi, component

from modhost.core.limits import MEGABYTE
from modhost.sandbox import wire

_STACK_BYTES: Final = MEGABYTE
"""The guest runs on the game's own stack, of which Windows gives a process 2 MB."""
_NESTED_STACK_BYTES: Final = MEGABYTE // 2
_MOST_RANDOM_BYTES: Final = 4096
_SYSTEMS: Final = {"win32": "pc-windows-msvc", "darwin": "apple-darwin"}
_MACHINES: Final = {"amd64": "x86_64", "arm64": "aarch64"}
_U8, _U32, _U64, _F64, _STRING, _LIST, _RECORD = 2, 6, 8, 10, 12, 13, 14
_STOP: Final = wire.STOP.encode()
_RESUME_UNCHECKED: Final = 2
"""The argument that RESUME has after a `yield from`, where Python looks for no signals."""


class TrapError(Exception):
    """The guest has crashed or was interrupted, and cannot run again. The message is wasmtime's."""


class Imports(Protocol):
    """What a guest calls. A method that raises ends the guest."""

    def request(self, message: str) -> str: ...

    def call_method(self, method: int, args: list[int]) -> str: ...

    def read(self, field: int) -> float: ...

    def write(self, field: int, number: float) -> float: ...

    def now(self) -> float: ...

    def fail(self, error: BaseException) -> None:
        """Have the guest unwind, and then raise an error that a signal handler has raised."""

    def may_go_on(self) -> bool:
        """Return whether the guest may keep running. It is asked after each `interrupt`."""


# A `wasmtime_component_val_t` is four words: its kind, then a number, or a string's size and
# address. Reading words through these takes a fifth of the time that a ctypes structure does.
_words: Final = (c_uint64 * (1 << 54)).from_address(0)
_integers: Final = (c_int64 * (1 << 54)).from_address(0)
_numbers: Final = (c_double * (1 << 54)).from_address(0)
_bytes: Final[Any] = (c_char * (1 << 57)).from_address(0)
_VALUE_WORDS: Final = 4


class _Value(ctypes.Structure):
    """A `wasmtime_component_val_t`. For a whole number, `size` is the number."""

    _fields_ = (("kind", c_size_t), ("size", c_size_t), ("data", c_char_p), ("_", c_size_t))


class _RecordEntry(ctypes.Structure):
    """A `wasmtime_component_valrecord_entry_t`."""

    _fields_ = (("name_size", c_size_t), ("name", c_char_p), ("value", _Value))


_Callback: TypeAlias = Callable[[Callable[..., int]], Any]
_Import: Final[_Callback] = ctypes.CFUNCTYPE(
    c_size_t, *[c_void_p] * 4, c_size_t, c_void_p, c_size_t
)
_OnEpoch: Final[_Callback] = ctypes.CFUNCTYPE(c_size_t, *[c_void_p] * 4)
_QUICK: Final = ctypes.PyDLL(str(_ffi.filename))
"""For the functions that are not worth letting go of the interpreter's lock."""


def _function(library: Any, name: str, result: Any, *parameters: Any) -> Any:
    function = library[name]
    function.restype, function.argtypes = result, parameters
    return function


_call = _ffi.dll["wasmtime_component_func_call"]
_call.restype = c_void_p  # With no `argtypes`, arguments that are ctypes values pass as they are.
_delete_value = _function(_QUICK, "wasmtime_component_val_delete", None, c_void_p)
_copy_value = _function(_QUICK, "wasmtime_component_val_clone", None, c_void_p, c_void_p)
_new_bytes = _function(_QUICK, "wasm_byte_vec_new", None, c_void_p, c_size_t, c_char_p)
_new_error = _function(_QUICK, "wasmtime_error_new", c_void_p, c_char_p)
_on_epoch = _function(_QUICK, "wasmtime_store_epoch_deadline_callback", None, *[c_void_p] * 4)
_add_import = _function(
    _QUICK, "wasmtime_component_linker_instance_add_func", c_void_p, *[c_void_p] * 6
)

_instances: Final[dict[int, "Instance"]] = {}
"""By the address of their store's context, which is all that a callback is told."""


@functools.cache
def engine() -> wasmtime.Engine:
    config, machine = wasmtime.Config(), platform.machine().lower()
    config.epoch_interruption, config.max_wasm_stack = True, _STACK_BYTES
    # pygame and crash reporters replace the signal handlers that traps would depend on.
    config.signals_based_traps = False
    # The guest needs none of it, and keeping its books slows each crossing.
    _ffi.wasmtime_config_wasm_component_model_async_set(config.ptr(), False)
    _ffi.wasmtime_config_concurrency_support_set(config.ptr(), False)
    # A named target uses no feature of this one processor, so that a game can ship the result.
    system = _SYSTEMS.get(sys.platform, "unknown-linux-gnu")
    config.target = f"{_MACHINES.get(machine, machine)}-{system}"
    return wasmtime.Engine(config)


def compile_guest(source: Path) -> bytearray:
    return component.Component.from_file(engine(), source).serialize()


def interrupt() -> None:
    """Have each running guest ask `may_go_on`. Any thread may call this."""
    engine().increment_epoch()


class Guest:
    """The compiled guest, which is native code, and so must come from a place that is trusted."""

    def __init__(self, path: Path) -> None:
        self.component: Final = component.Component.deserialize_file(engine(), str(path))
        self.linker: Final = component.Linker(engine())
        self.linker.allow_shadowing = True
        self.linker.define_unknown_imports_as_traps(self.component)
        with self.linker.root() as root:
            own = {b"request": _request, b"call": _request, b"read": _read, b"write": _write}
            for name, callback in own.items():
                _add_import(root.ptr(), name, len(name), callback, None, None)
            for interface in self.component.type.imports(engine()):
                package = interface.partition("@")[0]
                if functions := [(i, e[1]) for i, e in enumerate(_WASI, 1) if e[0] == package]:
                    with root.add_instance(interface) as instance:
                        for index, each in functions:
                            _add_import(instance.ptr(), each, len(each), _system, index, None)
        # They serve the whole process, and wasmtime cannot free them once Python is shutting down.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object((self, engine())))


class Instance:
    """One mod's guest, with memory of its own."""

    def __init__(self, guest: Guest, imports: Imports, memory_bytes: int) -> None:
        self.imports: Final = imports
        self.stack_at = 0
        """The address of the stack at its last request."""
        self.is_broken = False
        self.random: Final = random.Random(0)
        self._stack_base = 0
        self._store = wasmtime.Store(engine())
        self._context = _address(self._store._context())
        self.limit_memory(memory_bytes)
        self._store.set_epoch_deadline(1)
        _on_epoch(self._store.ptr(), _epoch_reached, None, None)
        _instances[self._context] = self
        try:
            function = guest.linker.instantiate(self._store, guest.component).get_func(
                self._store, "run"
            )
        except wasmtime.WasmtimeError as error:
            self.close()
            raise TrapError(_cause(error)) from None
        assert function is not None
        self._argument, self._result = _Value(_STRING), _Value()
        self._function = function._func
        function_at, argument_at, self._result_at = map(
            ctypes.addressof, (self._function, self._argument, self._result)
        )
        arguments = function_at, self._context, argument_at, 1, self._result_at, 1
        self._call = functools.partial(_call, *map(c_void_p, arguments))

    def limit_memory(self, size: int) -> None:
        self._store.set_limits(memory_size=int(min(size, 1 << 32)))

    @property
    def is_deep(self) -> bool:
        """Whether its last request came from so deep that another guest's stack might not fit."""
        return self._stack_base - self.stack_at > _NESTED_STACK_BYTES

    def note_stack_base(self) -> None:
        """Take the depth of its last request as that of one from no depth at all."""
        self._stack_base = self.stack_at

    def run(self, message: str) -> str:
        """Send a message, and return the reply. Raise `TrapError` if there is none."""
        if self.is_broken:
            raise TrapError("it has ended")
        argument = self._argument
        argument.data, argument.size = (data := message.encode()), len(data)
        if error := self._call():
            self.is_broken = True
            pointer = ctypes.cast(error, ctypes.POINTER(_ffi.wasmtime_error_t))
            raise TrapError(_cause(wasmtime.WasmtimeError._from_ptr(pointer)))
        if not (size := self._result.size):
            return ""
        start = _words[(self._result_at >> 3) + 2]
        reply: str = _bytes[start : start + size].decode()
        _delete_value(self._result_at)
        return reply

    def close(self) -> None:
        self.is_broken = True
        if _instances.pop(self._context, None):
            self._store.close()


def _address(pointer: Any) -> int:
    return ctypes.cast(pointer, c_void_p).value or 0


def _cause(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2].strip()


def _trap() -> int:
    return int(_new_error(b"the host has ended it"))


def _entering_unchecked(function: Callable[..., int]) -> Callable[..., int]:
    """Keep Python from running a signal handler as the function begins, before its `try`.

    An exception that leaves a callback, as Ctrl-C's would, gives wasmtime a wild pointer.
    """
    code = bytearray(function.__code__.co_code)
    assert code[0] == opcode.opmap["RESUME"]
    code[1] = _RESUME_UNCHECKED
    function.__code__ = function.__code__.replace(co_code=bytes(code))
    return function


def _passes_on(context: int, error: BaseException) -> bool:
    """Have Ctrl-C or an exit raised once the guest has unwound. Any other error is to trap."""
    if isinstance(error, Exception):
        return False
    _instances[context].imports.fail(error)
    return True


@_Import
@_entering_unchecked
def _request(_: int, context: int, kind: int, args: int, n: int, results: int, m: int) -> int:
    try:
        instance = _instances[context]
        instance.stack_at = kind  # wasmtime has the function's type in a local variable.
        first = (args >> 3) + 1
        if n == 1:
            start = _words[first + 1]
            text = instance.imports.request(_bytes[start : start + _words[first]].decode())
        else:
            method, count, *given = _integers[first : first + n * _VALUE_WORDS : _VALUE_WORDS]
            text = instance.imports.call_method(method, given[:count])
        reply = text.encode()
        if instance.is_broken:  # A call back into it has trapped.
            return _trap()
        _new_bytes(results + 8, len(reply), reply)
    except BaseException as error:
        if not _passes_on(context, error):
            return _trap()
        _new_bytes(results + 8, len(_STOP), _STOP)
    _words[results >> 3] = _STRING
    return 0


@_Import
@_entering_unchecked
def _read(_: int, context: int, kind: int, args: int, n: int, results: int, m: int) -> int:
    instance, result = _instances[context], results >> 3
    instance.stack_at, _words[result], _numbers[result + 1] = kind, _F64, math.nan
    try:
        _numbers[result + 1] = instance.imports.read(_words[(args >> 3) + 1])
        return _trap() if instance.is_broken else 0
    except BaseException as error:
        return 0 if _passes_on(context, error) else _trap()


@_Import
@_entering_unchecked
def _write(_: int, context: int, kind: int, args: int, n: int, results: int, m: int) -> int:
    instance, first, result = _instances[context], (args >> 3) + 1, results >> 3
    instance.stack_at, _words[result], _numbers[result + 1] = kind, _F64, math.nan
    try:
        _numbers[result + 1] = instance.imports.write(_words[first], _numbers[first + _VALUE_WORDS])
        return _trap() if instance.is_broken else 0
    except BaseException as error:
        return 0 if _passes_on(context, error) else _trap()


@_OnEpoch
@_entering_unchecked
def _epoch_reached(context: int, _: int, delta: int, kind: int) -> int:
    _words[delta >> 3] = 1
    try:
        return 0 if _instances[context].imports.may_go_on() else _trap()
    except BaseException as error:
        return 0 if _passes_on(context, error) else _trap()


@_Import
@_entering_unchecked
def _system(index: int, context: int, kind: int, args: int, n: int, results: int, m: int) -> int:
    try:
        return _serve_system(index, context, args, n, results)
    except BaseException as error:
        is_passed_on = _passes_on(context, error)
        return _serve_system(index, context, args, n, results) if is_passed_on else _trap()


def _serve_system(index: int, context: int, args: int, n: int, results: int) -> int:
    # wasmtime's own classes for values have finalizers, in which a Ctrl-C would be lost.
    instance, serve = _instances[context], _WASI[index - 1][2]
    value = serve(instance, *[_words[(args >> 3) + 1] for _ in range(n)])
    _copy_value(ctypes.addressof(value), results)
    return 0


def _sequence(kind: int, items: Sequence[ctypes.Structure] = ()) -> _Value:
    return _Value(kind, len(items), b"".join(map(bytes, items)))


def _nanoseconds(instance: Instance) -> int:
    return int(instance.imports.now() * 1e9) % (1 << 64)


def _wall_clock(instance: Instance) -> _Value:
    seconds, nanoseconds = divmod(_nanoseconds(instance), 10**9)
    fields = (b"seconds", _Value(_U64, seconds)), (b"nanoseconds", _Value(_U32, nanoseconds))
    return _sequence(_RECORD, [_RecordEntry(len(name), name, value) for name, value in fields])


def _random_bytes(instance: Instance, count: int) -> _Value:
    data = instance.random.randbytes(min(count, _MOST_RANDOM_BYTES))
    return _sequence(_LIST, [_Value(_U8, each) for each in data])


_WASI: Final[list[tuple[str, bytes, Callable[..., _Value]]]] = [
    ("wasi:cli/environment", b"get-environment", lambda _: _sequence(_LIST)),
    ("wasi:cli/environment", b"get-arguments", lambda _: _sequence(_LIST)),
    ("wasi:filesystem/preopens", b"get-directories", lambda _: _sequence(_LIST)),
    ("wasi:clocks/monotonic-clock", b"now", lambda instance: _Value(_U64, _nanoseconds(instance))),
    ("wasi:clocks/wall-clock", b"now", _wall_clock),
    ("wasi:random/random", b"get-random-bytes", _random_bytes),
]
