"""What the service says of one document: its report, where it opens, and its repairs."""

import codecs
import json
from dataclasses import replace

from pydantic import BaseModel

from zarr_metadata import (
    UNSET,
    Repair,
    ZarrNodeMetadata,
    ZarrNodeMetadataReading,
    ZarrV2ArrayMetadataReading,
    ZarrV2ConsolidatedMetadataReading,
    ZarrV3ConsolidatedMetadataReading,
    ZarrV3NodeMetadataReading,
    read_metadata,
)
from zarr_metadata.policy import Policy
from zarr_metadata.portability import opens_in
from zarr_metadata.problems import Report, ValidationProblem
from zarr_metadata.store import repair_hierarchy

MOST_CHANGES = 1000
MOST_REASONS = 10
AS_THE_COMMAND = Policy(conventions=True)
GROUP_START = b'{"zarr_format": 3, "node_type": "group", "consolidated_metadata": '
CONSOLIDATED_FILES: dict[type, str] = {
    ZarrV2ConsolidatedMetadataReading: ".zmetadata",
    ZarrV3ConsolidatedMetadataReading: "zarr.json",
}


class RepairResult(BaseModel):
    """What was changed, what is still wrong, and the result.

    `text` is the text that was sent with only the wrong parts changed, or null if none was.
    `document` is null unless it is now valid.
    """

    repairs: list[str]
    report: Report
    text: str | None
    document: ZarrNodeMetadata | None


class Change(BaseModel):
    """One repair. Its values are JSON text, since JavaScript would round a large integer."""

    loc: tuple[str | int, ...]
    before: str | None
    after: str | None
    reason: str


class Reader(BaseModel):
    """What one implementation does with the document, and the first few reasons."""

    name: str
    version: str
    outcome: str
    reasons: tuple[ValidationProblem, ...]
    more_reasons: int


class Checked(BaseModel):
    """All that the page shows."""

    report: Report
    readers: list[Reader]
    changes: list[Change] = []
    more_changes: int = 0
    repaired_text: str | None = None
    problems_left: int = 0


def checked(data: bytes, name: str | None) -> Checked:
    reading = read_metadata(data, name, policy=AS_THE_COMMAND)
    answer = Checked(report=reading.report(), readers=_readers(reading))
    reasons = [reason for reader in answer.readers for reason in reader.reasons]
    placed = iter(_with_lines(reasons, data, name, reading))
    for reader in answer.readers:
        reader.reasons = tuple(next(placed) for _ in reader.reasons)
    after, repairs = _repaired(data, reading)
    if repairs:
        answer.changes = [_change(repair) for repair in repairs[:MOST_CHANGES]]
        answer.more_changes = len(repairs[MOST_CHANGES:])
        answer.repaired_text = after.decode()
        answer.problems_left = len(read_metadata(after, name, policy=AS_THE_COMMAND).problems)
    return answer


def repair_result(data: bytes, name: str | None) -> RepairResult:
    reading = read_metadata(data, name)
    after, repairs = _repaired(data, reading)
    if repairs:
        reading = read_metadata(after, name)
    return RepairResult(
        repairs=[str(repair) for repair in repairs[:MOST_CHANGES]],
        report=reading.report(),
        text=after.decode() if repairs else None,
        document=reading.metadata,
    )


def _readers(reading: ZarrNodeMetadataReading) -> list[Reader]:
    readers = []
    for name, verdict in opens_in(reading).items():
        # An invalid node is unmeasured for its problems, which the report has already.
        reasons = [p for p in verdict.problems if p.code != "unmeasured" or not reading.problems]
        readers.append(
            Reader(
                name=name,
                version=verdict.version,
                outcome=verdict.outcome,
                reasons=tuple(reasons[:MOST_REASONS]),
                more_reasons=len(reasons[MOST_REASONS:]),
            )
        )
    return readers


def _with_lines(
    reasons: list[ValidationProblem],
    data: bytes,
    name: str | None,
    reading: ZarrNodeMetadataReading,
) -> list[ValidationProblem]:
    """Only a report has lines and columns, so a rule puts the reasons in one, each under a number."""
    if not reasons:
        return []
    # A rule's location begins with the key of a file, or with a node's path. The root's is empty.
    start = CONSOLIDATED_FILES.get(type(reading), "")
    by_code = {f"reason_{number}": reason for number, reason in enumerate(reasons)}
    numbered = [replace(r, loc=(start, *r.loc), code=code) for code, r in by_code.items()]
    policy = Policy(hierarchy_rules=[lambda hierarchy: numbered])
    for found in read_metadata(data, name, policy=policy).report().problems:
        if reason := by_code.get(found.code):
            by_code[found.code] = replace(reason, line=found.line, column=found.column)
    return list(by_code.values())


def _repaired(data: bytes, reading: ZarrNodeMetadataReading) -> tuple[bytes, tuple[Repair, ...]]:
    """The bytes with only the wrong parts changed, and the repairs that changed them."""
    if isinstance(reading, ZarrV3NodeMetadataReading):
        return _repaired_file("zarr.json", data)
    if isinstance(reading, ZarrV2ArrayMetadataReading):
        return _repaired_file(".zarray", data)
    if isinstance(reading, ZarrV2ConsolidatedMetadataReading):
        return _repaired_file(".zmetadata", data)
    if isinstance(reading, ZarrV3ConsolidatedMetadataReading):
        # No file holds this alone, so it is repaired inside a group.
        text = data.removeprefix(codecs.BOM_UTF8)
        group, repairs = _repaired_file("zarr.json", GROUP_START + text + b"}")
        after = data.removesuffix(text) + group.removeprefix(GROUP_START).removesuffix(b"}")
        return after, tuple(replace(repair, loc=repair.loc[1:]) for repair in repairs)
    return data, ()  # a v2 group has no repairs


def _repaired_file(key: str, data: bytes) -> tuple[bytes, tuple[Repair, ...]]:
    files = repair_hierarchy({key: data}, skip=["lost_file"]).files
    return (files[0].after, files[0].repairs) if files else (data, ())


def _change(repair: Repair) -> Change:
    before, after = (
        None if value is UNSET else json.dumps(value, ensure_ascii=False, default=dict)
        for value in (repair.before, repair.after)
    )
    return Change(loc=repair.loc, before=before, after=after, reason=repair.reason)
