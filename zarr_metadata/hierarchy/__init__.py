"""A tree of readings: its rules, its differences from another, and plans to change it. No I/O."""
