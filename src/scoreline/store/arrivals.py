"""Files to import, and which of them the store already has."""

import hashlib
import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from scoreline.errors import DataError
from scoreline.sources import Batch, Linked, Options
from scoreline.sources.inputs import Input, load_inputs
from scoreline.sources.limits import check_rows
from scoreline.sources.reading import check_names, link_inputs, nothing_held, parse_inputs

Progress = Callable[[int, int], None]  # the amount just done, and the total
File = dict[str, Any]  # a row of the table `files`
READERS = 2  # raised by each release whose readers can read a file differently
_OPTIONS = ("columns", "date_order", "timezone", "pre_match", "ignore")


@dataclass(frozen=True)
class Arrival:
    origin: str  # the same for every version of one file
    name: str
    sha256: str
    options: str = ""
    batches: Sequence[Batch] = ()  # none where the store is known to have the file
    validators: Mapping[str, str] = field(default_factory=dict)


class Seen:
    """The files that a store holds."""

    def __init__(self, db: sqlite3.Connection | None = None) -> None:
        self.latest: dict[str, File] = {}  # by origin
        self._anywhere: dict[str, File] = {}  # by hash
        for row in db.execute("SELECT * FROM live_files ORDER BY id") if db else ():
            # What older readers parsed must be downloaded in full, to be read again.
            outdated = {"validators": "{}"} if row["readers"] < READERS else {}
            self.latest[row["origin"]] = self._anywhere[row["sha256"]] = dict(row) | outdated

    def find(self, arrival: Arrival) -> File | None:
        """The stored file that this one repeats. Going back to an earlier version is a change."""
        return None if self.other_reading(arrival) else self._same_bytes(arrival)

    def other_reading(self, arrival: Arrival) -> File | None:
        """A file's latest version, if older readers or other options read these same bytes."""
        file = self._same_bytes(arrival)
        if file is None or self.latest[file["origin"]] is not file:
            return None
        same = file["readers"] == READERS and arrival.options in ("", file["options"])
        return None if same else file

    def add(self, arrival: Arrival, file_id: int, first_at: str) -> None:
        file = {"id": file_id, "readers": READERS, "first_at": first_at}
        file |= {"origin": arrival.origin, "sha256": arrival.sha256, "options": arrival.options}
        self.latest[arrival.origin] = self._anywhere[arrival.sha256] = file

    def _same_bytes(self, arrival: Arrival) -> File | None:
        file = self.latest.get(arrival.origin) or self._anywhere.get(arrival.sha256)
        return file if file and file["sha256"] == arrival.sha256 else None


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def describe(options: Options) -> str:
    """The options as stored."""
    given = [dict(options.columns), *(getattr(options, name) for name in _OPTIONS[1:])]
    return json.dumps(given, sort_keys=True) if any(given) else ""


def gather(
    inputs: Sequence[Input], options: Options, seen: Seen, notes: list[str], progress: Progress
) -> list[Arrival]:
    """Files and frames, parsed unless the store has them."""
    total = sum(bool(one.path) for one in inputs)
    arrivals: list[Arrival] = []
    for portion in load_inputs(inputs):
        arrivals += _parse(portion, options, seen, notes)
        check_rows("The input", sum(len(b.matches) for one in arrivals for b in one.batches))
        if files := sum(bool(one.path) for one in portion):
            progress(files, total)
    if not arrivals and notes:
        raise nothing_held(notes)
    if not arrivals:
        raise DataError("There is nothing to import. Name files or folders.")
    if all(one.batches for one in arrivals):
        check_names(options, [batch for one in arrivals for batch in one.batches])
    return arrivals


def link_files(inputs: Iterable[Any], options: dict[str, Any], rulings: dict[str, Any]) -> Linked:
    """Join some files as `scoreline.read` does, but without prices."""
    reading = replace(Options.of(*map(options.get, _OPTIONS)), prices=False)
    return link_inputs(inputs, reading, **rulings)


def _parse(
    inputs: Sequence[Input], options: Options, seen: Seen, notes: list[str]
) -> Iterator[Arrival]:
    files: dict[str, Arrival] = {}
    by_options: dict[str, list[Input]] = defaultdict(list)
    inputs = [one._replace(name=_text(one.name)) for one in inputs]
    for one in inputs:
        stated = describe(options)
        if one.path:
            file = Arrival(_text(one.path.resolve()), one.name, digest(one.content), stated)
            # A file that is read again keeps the options of its import, unless others are given.
            if not stated and (earlier := seen.other_reading(file)):
                stated = earlier["options"]
            files[one.name] = replace(file, options=stated)
        if not one.path or not seen.find(file):
            by_options[stated].append(one)
    parsed: dict[str, list[Batch]] = {}
    for stated, some in by_options.items():
        same = stated == describe(options)
        parsed |= parse_inputs(some, options if same else Options.of(*json.loads(stated)), notes)
    for one in inputs:
        if not one.path:
            yield _of_frame(*parsed[one.name])
        elif one.name in parsed or seen.find(files[one.name]):
            yield replace(files[one.name], batches=parsed.get(one.name, ()))


def _of_frame(batch: Batch) -> Arrival:
    """A frame has no path, so its content identifies it."""
    frames = batch.matches, batch.prices, batch.quotes
    sha256 = digest("".join(one.write_csv() for one in frames).encode())
    return Arrival(sha256, "Data frame", sha256, batches=[replace(batch, name="Data frame")])


def _text(path: Path | str) -> str:
    """A file's name may be in any encoding, and the store holds UTF-8."""
    return os.fsencode(path).decode(errors="replace")
