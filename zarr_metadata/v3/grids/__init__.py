"""Chunk grids, and the encodings of chunk keys."""
