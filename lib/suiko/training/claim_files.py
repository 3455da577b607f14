"""Read and write labeled claims as JSON Lines."""

import json
from collections.abc import Iterable
from pathlib import Path

from suiko.factcheck.verifier import LabeledClaim
from suiko.io.atomic import write_text

# The stored key of each field of `LabeledClaim`, in order. The files of unfinished runs depend on these.
_STORED_KEYS = ("evidence", "text", "supported", "wrong")


def write_claims(path: Path, claims: Iterable[LabeledClaim]) -> None:
    """Write `claims` to `path` atomically, one per line."""
    records = (dict(zip(_STORED_KEYS, claim, strict=True)) for claim in claims)
    write_text(path, "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records))


def read_claims(path: Path) -> list[LabeledClaim]:
    """Return the claims that `write_claims` wrote to `path`."""
    records = map(json.loads, path.read_bytes().splitlines())
    return [LabeledClaim(*(record[key] for key in _STORED_KEYS)) for record in records]
