"""Speed and memory, each figure beside its peer's from the same run.

Every module here but `harness` has a function `rows()` that yields `harness.Row`s. Adding such a
module adds its rows to the table.
"""
