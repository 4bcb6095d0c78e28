"""Links to the specs, at the commits that the definitions follow."""

_GITHUB = "https://github.com/zarr-developers"


def core(path: str) -> str:
    return f"{_GITHUB}/zarr-specs/tree/fc7dd9c9beb5a50b87f9b08b00bf50fc0048482f/docs/v3/{path}"


def registry(path: str) -> str:
    return f"{_GITHUB}/zarr-extensions/tree/4da7b37a84f76e660902f6d3de3eaef0e0febae6/{path}"
