"""Pickles that open in every later release.

A pickle names only public classes and this module. So each name here is part of that format, and
stays, whatever becomes of the private modules.
"""

import io
import pickle
import sys
from importlib import import_module
from types import FunctionType
from typing import Any

from zarr_metadata.json_values.huge import HugeNumber
from zarr_metadata.json_values.views import JSONObject, Unset
from zarr_metadata.numbers import Float, Integer

__all__ = ["loads"]


def publish(module: str, *values: object) -> None:
    """Have pickles name these classes and functions by a public module, unless they have one."""
    for value in values:
        if isinstance(value, type | FunctionType):
            public_there = getattr(sys.modules.get(value.__module__), "__all__", ())
            value.__module__ = value.__module__ if value.__name__ in public_there else module


publish(__name__, Float, HugeNumber, Integer, JSONObject, Unset)


def restore(cls: Any, *arguments: Any) -> Any:
    """An instance of a class that builds it in some other way than by its constructor."""
    return cls.__restore__(*arguments)


def built_in(module: str, context: str, kind: Any = None, name: str = "") -> Any:
    """A built-in context or one of its definitions. Pickles name them, and do not copy them."""
    found = getattr(import_module(module), context)
    return found if kind is None else next(d for d in found.definitions(kind) if d.name == name)


def blank_configuration(definition: Any) -> Any:
    """An instance of a built-in definition's configuration, for a pickle to fill in."""
    return object.__new__(definition.configuration)


# Where each name in a pickle of 0.1.0 is now, within this package. A module alone stands for all
# of its names. Those that are not here have not moved.
_MOVED = {
    "definition.base": "definition",
    "definition.base:built_in": "pickles:built_in",
    "definition.configuration": "definition",
    "definition.configuration:_without_null": "definition.bridge.configuration",
    "definition.context:_assemble": "pickles:restore",
    "definition.plugin": "definition",
    "definition.read": "definition",
    "model.document:_unpickle": "model.old_pickles:model_of_0_1",
    "model.reading:_unpickle": "model.old_pickles:reading_of_0_1",
    "model.repairing": "model",
    "model.repairs": "model",
    "model.v2_array": "model",
    "model.v2_consolidated": "model",
    "model.v2_group": "model",
    "model.v2_nodes": "model",
    "model.v2_readers": "model",
    "model.v3_array": "model",
    "model.v3_consolidated": "model",
    "model.v3_group": "model",
    "model.v3_nodes": "model",
    "store.compare": "store",
    "store.hierarchy": "store",
    "store.repair": "store",
    "store.sources:StoreError": "store",
    "store.sources:_Oversized": "store.sources:Oversized",
    "store.target": "store",
    "model.v3_readers": "model",
    "v2.parameters": "v2.configurations",
    "v2.parameters:Checksum": "v2.configurations:Crc32",
    "v2.parameters:Deflate": "v2.configurations:Zlib",
    "v2.parameters:TrailingChecksum": "v2.configurations:Crc32c",
    "v3.data_types.text:Utf32": "v3.configurations:FixedLengthUtf32",
    "v3.data_types.time:Time": "v3.configurations:Datetime64",
    "v3.pipeline:_stage": "model.old_pickles:stage_of_0_1",
    "v3.zarr_python:FixedBytes": "v3.configurations:RawBytes",
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        package, _, inner = module.partition(".")
        if package == __package__ and (new := _MOVED.get(f"{inner}:{name}", _MOVED.get(inner))):
            inner, _, new_name = new.partition(":")
            module, name = f"{package}.{inner}", new_name or name
        return super().find_class(module, name)


def loads(data: bytes) -> Any:
    """Like `pickle.loads`, and it also opens the pickles of 0.1.0.

    As with any pickle, opening one can run any code: open only those that you trust.
    """
    return _Unpickler(io.BytesIO(data)).load()
