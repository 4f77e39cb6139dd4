"""Making the downloads, and checking that each holds what was asked for."""

import json
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace

import polars as pl

from scoreline import competitions
from scoreline.errors import DataError, FetchError
from scoreline.sources import Batch, Options, parse
from scoreline.store.arrivals import Arrival, Progress, Seen, describe, digest
from scoreline.store.fetching.client import AbsentError, Client, UnavailableError
from scoreline.store.fetching.services import Download

_SHORTEST_KEY = 8  # anything shorter could occur in the data by chance


@dataclass
class Downloaded:
    arrivals: list[Arrival] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    credits: str | None = None


def download_all(
    downloads: Sequence[Download], seen: Seen, options: Options, progress: Progress
) -> Downloaded:
    """The others go on if one download fails. If all fail, that is an error."""
    got, answered = Downloaded(), False
    down: set[str | None] = set()
    absent: list[Download] = []
    with closing(Client()) as client:
        for download in downloads:
            try:
                # A keyed source's requests are rationed: they go to what the user has asked for.
                spared = (
                    download.supporting and download.keyed and download.origin not in seen.latest
                )
                if download.service not in down and not spared:
                    _first_found(client, download, seen, options, got)
                    answered = True
            except (FetchError, DataError) as error:
                if isinstance(error, AbsentError) and download.year:
                    absent.append(download)
                else:
                    got.failures.append(download.hide(str(error)))
                if isinstance(error, UnavailableError):
                    down.add(download.service)
            progress(1, len(downloads))
    got.notes += _lacking(absent)
    if not answered:
        raise FetchError("\n".join(got.failures + got.notes))
    if got.credits:
        got.notes.append(f"The Odds API: {got.credits} credits left.")
    return got


def _lacking(absent: Sequence[Download]) -> list[str]:
    notes = []
    for subject in dict.fromkeys(one.subject for one in absent if not one.supporting):
        years = ", ".join(str(one.year) for one in absent if one.subject == subject)
        notes.append(f"openfootball has no file for {subject} seasons starting in {years}.")
    if others := {one.subject for one in absent if one.supporting}:
        notes.append(f"openfootball lacks some seasons of {len(others)} smaller competitions.")
    return notes


def _first_found(
    client: Client, download: Download, seen: Seen, options: Options, got: Downloaded
) -> None:
    *earlier, last = download, *(replace(download, name=u, url=u) for u in download.others)
    for one in earlier:
        with suppress(AbsentError):
            return _download(client, one, seen, options, got)
    return _download(client, last, seen, options, got)


def _download(
    client: Client, download: Download, seen: Seen, options: Options, got: Downloaded
) -> None:
    options = Options() if download.service else options
    last = seen.latest.get(download.origin)
    again = last and describe(options) in ("", last["options"])
    reply = client.get(download, json.loads(last["validators"]) if last and again else {})
    if last and reply.status == 304:
        got.arrivals.append(Arrival(download.origin, download.name, last["sha256"]))
        return
    body = reply.body
    for secret in download.secrets:  # a service may repeat the key in its reply
        body = body.replace(secret.encode(), b"***") if len(secret) >= _SHORTEST_KEY else body
    if download.service == "the-odds-api":
        got.credits = download.hide(reply.headers.get("x-requests-remaining", ""))
        if body.strip() == b"[]":
            got.notes.append(f"The Odds API has no coming matches in {download.subject}.")
            return
    validators = {k: v for k, v in reply.validators.items() if download.hide(v) == v}
    arrival = Arrival(
        download.origin, download.name, digest(body), describe(options), (), validators
    )
    batches = parse(body, download.name, options, got.notes)
    for batch in batches if download.service else ():
        _check(download, batch)
    if download.service == "openfootball":
        batches = [_named(batch, download.subject) for batch in batches]
    got.arrivals.append(replace(arrival, batches=batches))


def _check(download: Download, batch: Batch) -> None:
    """Refuse a reply in another format, or of another competition or season."""
    if not batch.source.startswith(str(download.service)):
        fault = f"is not in {download.service}'s format"
    elif download.competition and (other := _other_competition(download.competition, batch)):
        fault = f"holds {other}, not {download.competition}"
    elif download.year and (year := _first_year(batch)) != str(download.year):
        fault = f"starts in {year}, not {download.year}"
    else:
        return
    raise FetchError(f"{download.name} {fault}. It was not imported.")


def _first_year(batch: Batch) -> str:
    """A cup's file may begin in January, and a tournament may be played a year late."""
    seasons = batch.matches.get_column("season", default=pl.Series()).drop_nulls()
    return str(seasons[0] if len(seasons) else batch.matches["date"].min())[:4]


def _named(batch: Batch, name: str) -> Batch:
    """A file's address settles its competition, also where its title is new to us."""
    known = competitions.identify(name)
    country = pl.lit(known.country, pl.String)
    return replace(
        batch, matches=batch.matches.with_columns(competition=pl.lit(name), country=country)
    )


def _other_competition(wanted: str, batch: Batch) -> str | None:
    """A known competition in a batch, other than the wanted one."""
    for name, country in batch.matches.select("competition", "country").unique().rows():
        found = competitions.identify(name, country) if name else None
        if found and found.codes and found.name != wanted:
            return found.name
    return None
