"""From the arguments of `create`, which are Python and NumPy values, to an array's members."""
