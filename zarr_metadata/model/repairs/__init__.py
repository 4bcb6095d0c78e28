"""Undoing the known bugs of writers. `bugs.py` has each one."""
