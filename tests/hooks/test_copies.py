import copy
import pickle
from dataclasses import dataclass

import pytest
from pydantic import BaseModel

from modhost import Hookable, HookError
from tests.support import PaddleHooks


class Model(BaseModel, Hookable[PaddleHooks]):
    width: int = 1


@dataclass
class Data(Hookable[PaddleHooks]):
    width: int = 1


class CopiesItself(Data):
    def __copy__(self):
        twin = CopiesItself()
        vars(twin).update(vars(self))
        return twin

    def __getstate__(self):
        return vars(self)


def repickle(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("kind", [Model, Data, CopiesItself])
@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, repickle])
def test_a_copy_has_no_hooks_and_the_original_keeps_them(kind, duplicate):
    original, heard = kind(width=7), []
    original.add_hook(on_hit=lambda speed: heard.append(speed))
    twin = duplicate(original)
    twin.hooks.on_hit(twin, 1)
    original.hooks.on_hit(original, 2)
    assert (heard, twin.width, twin == original) == ([2], 7, True)


def test_hooks_are_no_field_of_a_pydantic_model():
    model = Model()
    model.add_hook(on_hit=lambda: None)
    assert model.model_dump_json() == '{"width":1}'
    assert list(Model.model_json_schema()["properties"]) == ["width"]


def test_hooking_a_class_with_no_spec_says_how_to_name_one():
    class Bat(Hookable):
        pass

    with pytest.raises(HookError, match=r"class Bat\(Hookable\[BatHooks\]\)"):
        Bat().add_hook(on_hit=print)
