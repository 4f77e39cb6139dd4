"""The store as users see it. Writing and downloading load their modules on first use."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from scoreline.errors import DataError, SettingError
from scoreline.history import History
from scoreline.history.findings import listed
from scoreline.history.schema import MOMENT
from scoreline.store import database, identity, rulings, shards
from scoreline.store.database import Database

if TYPE_CHECKING:
    from scoreline.store.arrivals import Arrival, Progress
    from scoreline.store.report import ImportReport

_TEXT, _COUNT = pl.String(), pl.Int64()


class Store(Database):
    """Everything imported so far, with plans, bets and the trial log, in one SQLite file.

    Parameters
    ----------
    path : str or path, optional
        The file. By default, the one that SCORELINE_STORE names, or else one in the user's data
        folder. Only a write creates it.

    Examples
    --------
    >>> import scoreline as sl
    >>> store = sl.Store("football.sqlite")
    >>> store.add(sl.sample_path()).added
    1520
    """

    def history(self, competition: str | None = None, prices: bool = True) -> History:
        """The stored matches and prices.

        Parameters
        ----------
        competition : str, optional
            Load only this competition and those that a team or a country links to it.
        prices : bool, default True
            False leaves the prices out, which is quicker.

        Returns
        -------
        History
            A moment before a correction's import sees the value that it replaced.

        Examples
        --------
        >>> import scoreline as sl
        >>> store = sl.Store("football.sqlite")
        >>> _ = store.add(sl.sample_path())
        >>> len(store.history("E0"))
        1520
        """
        if not isinstance(competition, str | None):
            raise SettingError("Name one competition, or none for all that is stored.")
        with self.snapshot() as db:
            history = shards.history(db, competition, prices)
        if history is None:
            raise self._empty()
        return history

    def add(
        self,
        *inputs: Any,
        columns: Mapping[str, str] | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        timezone: str | None = None,
        pre_match: str | Iterable[str] = (),
        ignore: str | Iterable[str] = (),
        progress: "Progress" = lambda done, total: None,
    ) -> "ImportReport":
        """Import files and data frames: all of them, or on any error none.

        Parameters
        ----------
        *inputs : str, path or data frame
            Files, folders, globs and frames. A file that the store already has is skipped, and a
            changed one is a new version.
        columns, date_order, timezone, pre_match, ignore
            How to read your own tables, as for `read`.
        progress : callable, optional
            Called with the number of files just read, and their total.

        Returns
        -------
        ImportReport
            Counts such as `added` and `corrected`, and `notes`.

        Examples
        --------
        >>> import scoreline as sl
        >>> store = sl.Store("football.sqlite")
        >>> [store.add(sl.sample_path()).added for _ in range(2)]
        [1520, 0]
        """
        from scoreline.sources import Options
        from scoreline.sources.inputs import find_inputs
        from scoreline.store.arrivals import Seen, gather

        options = Options.of(columns, date_order, timezone, pre_match, ignore)
        with self.snapshot() as db:
            seen = Seen(db)
        notes: list[str] = []
        arrivals = gather(find_inputs(inputs), options, seen, notes, progress)
        typed = [str(item) for item in inputs if isinstance(item, str | os.PathLike)]
        return self._record("import", typed or [one.name for one in arrivals], arrivals, notes)

    def fetch(
        self,
        *wanted: str,
        sources: Sequence[str] = (),
        seasons: int = 4,
        regions: str = "eu",
        columns: Mapping[str, str] | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        timezone: str | None = None,
        pre_match: str | Iterable[str] = (),
        ignore: str | Iterable[str] = (),
        progress: "Progress" = lambda done, total: None,
    ) -> "ImportReport":
        """Download and import competitions, or one URL.

        Parameters
        ----------
        *wanted : str
            Competitions, or a URL. With none, the stored competitions are updated.
        sources : sequence of str, optional
            The services to ask. By default, all that need no key or whose key is set.
        seasons : int, default 4
            How many seasons to get, where a source has past ones.
        regions : str, default "eu"
            The Odds API's bookmaker regions, as in "uk,eu".
        columns, date_order, timezone, pre_match, ignore
            How to read the table at a URL, as for `read`.
        progress : callable, optional
            Called with the number of downloads just made, and their total.

        Returns
        -------
        ImportReport
            Its `failures` lists the downloads that failed. If all fail, that is a `FetchError`.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.Store("football.sqlite").fetch("E0", seasons=2)  # doctest: +SKIP
        """
        from scoreline.sources import Options
        from scoreline.store.arrivals import Seen
        from scoreline.store.fetching.downloading import download_all
        from scoreline.store.fetching.services import plan

        options = Options.of(columns, date_order, timezone, pre_match, ignore)
        with self.snapshot() as db:
            seen, stored = Seen(db), sorted(shards.homes(db))
        downloads = plan(wanted, stored, sources, seasons, regions, database.now().date())
        downloaded = download_all(downloads, seen, options, progress)
        subjects = list(dict.fromkeys(download.subject for download in downloads))
        report = self._record("fetch", subjects, downloaded.arrivals, downloaded.notes)
        return replace(report, failures=tuple(downloaded.failures))

    def undo(self, number: int | None = None) -> "ImportReport":
        """Take back an entry of the log, as if it had never been made.

        Parameters
        ----------
        number : int, optional
            The entry's number in `log`. By default, the last.

        Returns
        -------
        ImportReport
            What changed in the store.

        Examples
        --------
        >>> import scoreline as sl
        >>> store = sl.Store("football.sqlite")
        >>> _ = store.add(sl.sample_path())
        >>> store.undo().removed
        1520
        """
        from scoreline.store.transactions import Transaction

        with self.transaction() if self.path.exists() else self.snapshot() as db:
            return Transaction(db, database.now()).undo(number)

    def merge(self, name: str, into: str, *inputs: Any, **options: Any) -> "ImportReport":
        """Rule that two names are one club.

        Parameters
        ----------
        name, into : str
            The two names. The club prints as `into`.
        *inputs : str, path or data frame
            Where to look the names up. By default, in the store.
        **options
            How to read the inputs, as for `read`.

        Returns
        -------
        ImportReport
            What changed in the store.

        Examples
        --------
        >>> import scoreline as sl
        >>> import polars as pl
        >>> rows = [("2024-01-06", "Ash", "Birch"), ("2024-01-13", "Silvers", "Ash")]
        >>> store = sl.Store("football.sqlite")
        >>> _ = store.add(pl.DataFrame(rows, ["date", "home", "away"], orient="row"))
        >>> _ = store.merge("Silvers", "Birch")
        >>> store.history().teams
        ['Ash', 'Birch']
        """
        return self._rule("merge", lambda s: rulings.to_merge(name, into, s), inputs, options)

    def unmerge(
        self, name: str, other: str | None = None, *inputs: Any, **options: Any
    ) -> "ImportReport":
        """Rule that two names are different clubs, whatever had merged them.

        Parameters
        ----------
        name : str
            One spelling.
        other : str, optional
            The other. By default, all the other spellings of its club.
        *inputs : str, path or data frame
            Where to look the names up. By default, in the store.
        **options
            How to read the inputs, as for `read`.

        Returns
        -------
        ImportReport
            What changed in the store.

        Examples
        --------
        >>> import scoreline as sl
        >>> store = sl.Store("football.sqlite")
        >>> _ = store.unmerge("Manchester City", "Manchester United", sl.sample_path())
        >>> store.rulings()["unmerges"]
        [('Manchester City', 'Manchester United')]
        """
        return self._rule("unmerge", lambda s: rulings.to_unmerge(name, other, s), inputs, options)

    def rulings(self) -> dict[str, Any]:
        """The merges and unmerges that stand.

        Returns
        -------
        dict
            Keywords for `read`, which does not open the store.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.Store("football.sqlite").rulings()
        {'merges': [], 'unmerges': []}
        """
        with self.snapshot() as db:
            return rulings.load(db)

    def teams(self, *inputs: Any, **options: Any) -> pl.DataFrame:
        """Each spelling of each team.

        Parameters
        ----------
        *inputs : str, path or data frame
            The data whose teams to list, under the store's rulings. By default, the store's.
        **options
            How to read the inputs, as for `read`.

        Returns
        -------
        polars.DataFrame
            `team`, `country`, `spelling`, `source`, `matches`, and `merged_by`: why the spelling is
            taken for that team.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.Store("football.sqlite").teams(sl.sample_path())["team"].n_unique()
        26
        """
        if inputs:
            from scoreline.store.arrivals import link_files

            return link_files(inputs, options, self.rulings()).names
        with self.snapshot() as db:
            spellings = shards.spellings(db)
        if spellings.is_empty():
            raise self._empty()
        return spellings

    def locate(self, records: pl.DataFrame, history: History) -> pl.Series:
        """Find matches again, after imports have renumbered, renamed or postponed them.

        Parameters
        ----------
        records : polars.DataFrame
            `home`, `away` and `date`, and optionally `competition` and `season`, as an earlier
            history gave them.
        history : History
            Where to look.

        Returns
        -------
        polars.Series
            The `match_id` of each record's match, or null.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.sample()
        >>> records = history.matches.select("date", "home", "away").tail(1)
        >>> sl.Store("football.sqlite").locate(records, history).to_list()
        [1519]
        """
        with self.snapshot() as db:
            spellings = shards.spellings(db).select("team", "spelling")
            merges = rulings.load(db)["merges"]
        ruled = [(into, name) for other, into in merges for name in (other, into)]
        merged = pl.DataFrame(ruled, spellings.schema, orient="row")
        return identity.locate(records, history.matches, pl.concat([spellings, merged]))

    def log(self) -> pl.DataFrame:
        """Every import, fetch, merge and unmerge, oldest first.

        Returns
        -------
        polars.DataFrame
            `number`, `at`, `action`, `what`, the counts `files`, `added` and `changed`, and
            `undone_at`.

        Examples
        --------
        >>> import scoreline as sl
        >>> store = sl.Store("football.sqlite")
        >>> _ = store.add(sl.sample_path())
        >>> store.log().select("number", "action", "added").rows()
        [(1, 'import', 1520)]
        """
        return self._table(
            "SELECT id, at, action, what, (SELECT count(*) FROM files WHERE import_id = i.id),"
            " added, changed, undone_at FROM imports i ORDER BY id",
            number=_COUNT, at=MOMENT, action=_TEXT, what=_TEXT, files=_COUNT,
            added=_COUNT, changed=_COUNT, undone_at=MOMENT,
        )  # fmt: skip

    def files(self) -> pl.DataFrame:
        """Every file imported, oldest first.

        Returns
        -------
        polars.DataFrame
            The import's `number` and `at`, then `file`, `source`, `rows`, `sha256` and `undone_at`.

        Examples
        --------
        >>> import scoreline as sl
        >>> store = sl.Store("football.sqlite")
        >>> _ = store.add(sl.sample_path())
        >>> store.files()["rows"].to_list()
        [1520]
        """
        return self._table(
            "SELECT import_id, at, name, source, rows, sha256, undone_at "
            "FROM files JOIN imports ON imports.id = import_id ORDER BY files.id",
            number=_COUNT, at=MOMENT, file=_TEXT, source=_TEXT, rows=_COUNT,
            sha256=_TEXT, undone_at=MOMENT,
        )  # fmt: skip

    def _record(
        self, action: str, names: list[str], arrivals: Sequence["Arrival"], notes: list[str]
    ) -> "ImportReport":
        from scoreline.store.transactions import Transaction

        with self.transaction() if arrivals else self.snapshot() as db:
            report = Transaction(db, database.now()).add(action, listed(names, 3), arrivals)
        return replace(report, notes=(*notes, *report.notes))

    def _rule(
        self,
        action: str,
        choose: Callable[[pl.DataFrame], list[tuple[str, str]]],
        inputs: Sequence[Any],
        options: dict[str, Any],
    ) -> "ImportReport":
        from scoreline.store.arrivals import link_files
        from scoreline.store.transactions import Transaction

        pairs = choose(self.teams(*inputs, **options))
        with self.transaction() as db:
            report = Transaction(db, database.now()).rule(action, pairs)
            if inputs:  # a ruling that these files refuse is not kept
                linked = link_files(inputs, options, rulings.load(db))
                rulings.check(action, pairs, linked.names)
        return report

    def _table(self, query: str, **schema: pl.DataType) -> pl.DataFrame:
        with self.snapshot() as db:
            rows = list(map(tuple, db.execute(query)))
        table = pl.DataFrame(rows, schema | {"at": _TEXT, "undone_at": _TEXT}, orient="row")
        return table.with_columns(pl.col("at", "undone_at").str.to_datetime("%+", time_zone="UTC"))

    def _empty(self) -> DataError:
        return DataError(
            f"No data was named, and none is stored in {self.path}. Name files or folders, or fill "
            "the store with `scoreline fetch` or `scoreline import FILES`. "
            "`scoreline demo` needs no data."
        )
