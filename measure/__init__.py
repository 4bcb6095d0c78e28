"""Measures what the real implementations do with seeded stores, and compares `opens_in` with it."""
