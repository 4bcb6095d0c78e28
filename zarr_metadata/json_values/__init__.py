"""JSON values: getting a tree of our own, showing it read-only, and finding places in its text.

A *tree* is what `json.loads` returns. Once a read owns a tree, nothing changes it, so trees may
share their parts.
"""
