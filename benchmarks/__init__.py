"""Speed and memory benchmarks, each compared with a peer in the same run.

Every module except `harness` has a function `rows()` that yields `harness.Row`s. Adding such a
module adds its rows to the table.
"""
