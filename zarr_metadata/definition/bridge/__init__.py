"""The bridge to pydantic: all the code that knows its core schemas and its errors.

`tests/definition/test_bridge.py` has a test for each thing that this code assumes of pydantic.
"""
