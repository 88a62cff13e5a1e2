"""Whatever a registry's class raises costs one definition."""

import pytest

LIBRARY = """
    from dataclasses import dataclass
    from typing import Annotated
    from pydantic import AfterValidator, BaseModel, Field
    {}
    def awake(mod): mod.new_registry("herb", Herb)
"""


@pytest.fixture
def define(mods, start):
    def define(cls):
        mods.write("a.py", LIBRARY.format(cls))
        mods.write("b/content/herb.toml", "[define.mint]\nsize = 0")
        return start()

    return define


@pytest.mark.parametrize(
    ("cls", "cause"),
    [
        ("class Herb(BaseModel): size: Annotated[int, AfterValidator(lambda n: n.x)]", "'x'"),
        ("class Herb(BaseModel): size: int; age: int = Field(default_factory=lambda: x)", "'x'"),
        ("@dataclass\n    class Herb: size: int; __post_init__ = lambda s: 1 / s.size", "zero"),
        ("@dataclass\n    class Herb: size: int; __post_init__ = lambda s: s.x", "'x'"),
        ("@dataclass\n    class Herb: size: Annotated[str, Field(pattern='(')]", "this 'size'"),
    ],
)
def test_it_is_a_fault_in_the_content_file(define, mods, cls, cause):
    host = define(cls)
    [fault] = host.faults
    assert fault.where.startswith(str(mods / "b/content/herb.toml"))
    assert (cause in fault.message, host.mods["b"].state) == (True, "loaded")


@pytest.mark.parametrize("alias", ["alias", "validation_alias"])
def test_a_field_with_an_alias_is_given_by_its_name(define, alias):
    assert define(f"class Herb(BaseModel): size: int = Field({alias}='Size')").faults == []


def test_why_names_the_type_of_a_value_that_cannot_be_shown(mods, start):
    source = """
        class Scent:
            def __str__(self): return self.missing
        def awake(mod): mod.new_registry("herb", {"scent": None}).define("mint", scent=Scent())
    """
    mods.write("a.py", source)
    assert "scent = <Scent>" in start().command("why mint")
