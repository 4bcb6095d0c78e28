"""Both sides of every bound and rule of v2 and v3, as data, checked through the public readers.

A row is a document and the problems that it has, each as "place code". `tests/test_table.py` runs
the rows, and so does `python -m tests.table`, which starts fast enough for a mutation tester.
"""
