"""NumPy's moments and durations."""

from typing import Annotated, Any

from pydantic import Field

from zarr_metadata.definition import fills
from zarr_metadata.definition.bridge.configuration import Configuration
from zarr_metadata.numbers import INT64
from zarr_metadata.v3 import specs
from zarr_metadata.v3.kinds import DataTypeDefinition


class _Time(Configuration):
    unit: fills.TimeUnit
    scale_factor: Annotated[int, Field(ge=1, lt=2**31)]


class Datetime64(_Time):
    """A moment, in ticks since 1970."""


class Timedelta64(_Time):
    """A duration, in ticks."""


def _ascii_unit(settings: dict[str, Any], time: _Time) -> dict[str, Any]:
    return settings | {"unit": time.unit.replace("μ", "u")}


TIMES = [
    DataTypeDefinition(
        name=name,
        configuration=configuration,
        simplify=_ascii_unit,
        family="time",
        number=INT64,
        item_size=8,
        byte_order=True,
        description=f"Ticks of `scale_factor` units each. {specs.registry(f'data-types/{name}')}",
        **fills.time(),
    )
    for name, configuration in [
        ("numpy.datetime64", Datetime64),
        ("numpy.timedelta64", Timedelta64),
    ]
]
