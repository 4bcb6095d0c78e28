import sys

from tests.table import v2_chains, v2_settings, v3_codecs, v3_numcodecs, v3_types

ROWS = [*v2_settings.ROWS, *v2_chains.ROWS, *v3_types.ROWS, *v3_codecs.ROWS, *v3_numcodecs.ROWS]

if __name__ == "__main__":
    for row in ROWS:
        if row.actual() != row.expected:
            sys.exit(f"{row} gives {row.actual()}")
