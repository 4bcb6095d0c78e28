"""A policy on a type that pydantic would not validate is refused, never skipped."""

from typing import Annotated

import pytest
from pydantic import InstanceOf, SkipValidation, TypeAdapter

from zarr_metadata import ZarrV3ArrayMetadata as Array
from zarr_metadata.policy import Policy


@pytest.mark.parametrize(
    "hidden", [InstanceOf[Array], list[InstanceOf[Array]], SkipValidation[Array]]
)
def test_it_is_refused(hidden):
    with pytest.raises(TypeError, match="Policy"):
        TypeAdapter(Annotated[hidden, Policy(refuse_unclaimed=True)])
