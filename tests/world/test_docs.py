import re
from pathlib import Path


def test_the_example_in_the_docs_runs():
    page = (Path(__file__).parents[2] / "docs" / "world.md").read_text("utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    names = {}
    exec(example, names)
    assert not names["bat"].alive
