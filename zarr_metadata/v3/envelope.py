"""The `consolidated_metadata` member of a group, without the documents that it lists."""

from typing import Literal

from zarr_metadata.definition.bridge.configuration import Configuration
from zarr_metadata.json_values.views import JSONObject
from zarr_metadata.v3 import specs
from zarr_metadata.v3.kinds import GroupExtraFieldDefinition

KEY = "consolidated_metadata"


class Envelope(Configuration):
    kind: Literal["inline"]
    must_understand: Literal[False]
    metadata: JSONObject


CONSOLIDATED = GroupExtraFieldDefinition(
    name=KEY,
    configuration=Envelope,
    description=f"Copies of the documents of the nodes below. {specs.core('core')}",
)
