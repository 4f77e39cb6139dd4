"""The options that commands share: which data, and which model."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

import polars as pl
from cyclopts import Parameter

from scoreline.analysis.notes import data_notes
from scoreline.cli.terminal import note
from scoreline.errors import SettingError
from scoreline.files import store_path
from scoreline.history import History
from scoreline.history.counts import need_goals
from scoreline.history.lookup import competition_named
from scoreline.history.moments import to_moment
from scoreline.history.regions import region_of

if TYPE_CHECKING:
    from scoreline.models.base import Fit, Model
    from scoreline.store import Store

Days = Annotated[
    float,
    Parameter(help="How many days of fixtures, from the next one: 7 by default; inf for all."),
]
Paths = Annotated[str, Parameter(name="DATA", help="Files or folders. With none, the store.")]


class Loaded(NamedTuple):
    history: History  # already cut at --as-of
    competition: str | None  # the one to show, under the history's name for it

    def shown(self, matches: pl.DataFrame) -> pl.DataFrame:
        if self.competition is None:
            return matches
        return matches.filter(pl.col("competition") == self.competition)


@Parameter(name="*", group="Data")
@dataclass(frozen=True, kw_only=True)
class Storing:
    store: Path | None = None
    """The store's file. Without this, SCORELINE_STORE or the one in your data folder."""

    def opened(self) -> "Store":
        from scoreline.store import Store

        return Store(self.store)


@Parameter(name="*", group="Data")
@dataclass(frozen=True, kw_only=True)
class Reading(Storing):
    column: tuple[str, ...] = ()
    """What a column of your own file holds, as in home=domicile. Repeat it for each."""
    date_order: Literal["dmy", "mdy"] | None = None
    """How to read 03/04/21 in your own file."""
    timezone: str | None = None
    """The zone of times in your own file that state none, as in America/New_York."""
    pre_match: tuple[str, ...] = ()
    """A column of yours that was known before kick-off, or `odds` for your undated prices."""
    ignore: tuple[str, ...] = ()
    """A column of your own file that is not to be read. * stands for any text."""

    @property
    def columns(self) -> dict[str, str]:
        return pairs(self.column, "--column", "home=domicile")

    def reading(self) -> dict[str, Any]:
        """The options that were given, as arguments of `read`."""
        names = ("columns", "date_order", "timezone", "pre_match", "ignore")
        return {name: given for name in names if (given := getattr(self, name))}


@Parameter(name="*", group="Data")
@dataclass(frozen=True, kw_only=True)
class Data(Reading):
    as_of: str | None = None
    """Use only what was known at this moment (UTC). A date means the start of that day."""
    competition: str | None = None
    """The competition to show, by name or code (E0). Those linked to it still count."""

    def load(self, paths: tuple[str, ...], *, prices: bool = True, recent: bool = False) -> Loaded:
        """From files, or with none from the store. The store's merges hold for both.

        With `recent`, the answer is about today, so notes on earlier years are left out.
        """
        if self.as_of:
            to_moment(self.as_of)  # a bad date is reported before any file is read
        if paths:
            history = self._read(paths, prices)
        elif self.reading():
            raise SettingError(
                "--column, --date-order, --timezone, --pre-match and --ignore describe files. "
                "Name the files too."
            )
        else:
            history = self.opened().history(self.competition, prices)
        shown = competition_named(history, self.competition) if self.competition else None
        history = region_of(history, shown) if shown and paths else history
        history = history.as_of(self.as_of) if self.as_of else history
        note(*data_notes(history, shown, recent, prices))
        return Loaded(history, shown)

    def _read(self, paths: tuple[str, ...], prices: bool) -> History:
        from scoreline.sources import read

        options = self.reading()
        if not store_path(self.store).exists():  # then SQLite need not be loaded
            return read(*paths, prices=prices, **options)
        from scoreline.store.rulings import applying

        with applying():
            return read(*paths, prices=prices, **options, **self.opened().rulings())


@Parameter(name="*", group="Model")
@dataclass(frozen=True, kw_only=True)
class Settings:
    half_life: float | None = None
    """Days after which a result counts half. inf turns decay off."""
    xg_weight: float | None = None
    """The weight of xG against goals, from 0 to 1."""
    context: tuple[str, ...] = ()
    """A term for match context: rest, midweek, european, empty, or a column of yours."""
    set: tuple[str, ...] = ()
    """Any other setting of the model, as in shrinkage=0. Repeat it for each."""

    def settings(self) -> dict[str, Any]:
        typed = pairs(self.set, "--set", "shrinkage=0")
        named = {"half_life": self.half_life, "xg_weight": self.xg_weight}
        return (
            {name.replace("-", "_"): setting_value(text) for name, text in typed.items()}
            | {name: value for name, value in named.items() if value is not None}
            | ({"context": self.context} if self.context else {})
        )

    def build(self, model: str | None) -> "Model":
        """A model from its name or its file, with these settings on top."""
        from scoreline.models.registry import build_model, default_model
        from scoreline.models.saving import load_model

        settings = self.settings()
        if model and is_file(model):
            saved = load_model(model)
            model, settings = saved.name, saved.settings() | settings
        built = build_model(model or default_model(settings), settings)
        self.check(built)
        return built

    def check(self, model: "Model") -> None:
        """Refuse a model that this command cannot use."""
        need_goals(model, "This command")


@Parameter(name="*", group="Model")
@dataclass(frozen=True, kw_only=True)
class ModelChoice(Settings):
    model: str | None = None
    """dynamic, blend, dixon-coles, poisson, hierarchical, elo, pi, ratio..., or a model file."""

    def chosen(self) -> "Model":
        return self.build(self.model)


@Parameter(name="*", group="Model")
@dataclass(frozen=True, kw_only=True)
class News:
    attack: tuple[str, ...] = ()
    """Team news, on the log scale: Arsenal=-0.1 is a tenth fewer goals scored."""
    defence: tuple[str, ...] = ()
    """Team news, on the log scale: Arsenal=0.1 is a tenth more goals conceded."""

    def changes(self) -> dict[str, Any]:
        """For `attack` and `defence`, each team's change."""
        return {
            side: {
                team: setting_value(text)
                for team, text in pairs(typed, f"--{side}", "Arsenal=-0.1", last=True).items()
            }
            for side, typed in (("attack", self.attack), ("defence", self.defence))
        }


@Parameter(name="*", group="Model")
@dataclass(frozen=True, kw_only=True)
class Fitting(News, ModelChoice):
    save: Path | None = None
    """Save the fit as JSON."""
    fit: Path | None = None
    """Use a saved fit instead of fitting."""

    def loaded(self, data: Data, paths: tuple[str, ...]) -> Loaded:
        """The data, without the prices where the model would not look at them."""
        return data.load(paths, prices=bool(self.fit) or self.chosen().uses_prices, recent=True)

    def on(self, data: Data, paths: tuple[str, ...]) -> tuple["Fit", History, str | None]:
        """The fit, the history that it is fitted to, and the competition to show."""
        history, competition = self.loaded(data, paths)
        return self.fitted(history), history, competition

    def fitted(self, history: History | None) -> "Fit":
        """The fit, with its notes shown. Only a saved one needs no history."""
        if self.fit:
            fit = self._saved(self.fit, history)
        else:
            assert history is not None
            fit = self.chosen().fit(history)
        for side, changes in self.changes().items():
            for team, change in changes.items():
                fit = fit.adjust(team, **{side: change})
        note(*fit.notes())
        for team, (attack, defence) in fit.adjustments.items():
            note(f"Forecasts adjusted for {team}: attack {attack:+g}, defence {defence:+g}")
        if self.save:
            fit.save(self.save)
        return fit

    def _saved(self, path: Path, history: History | None) -> "Fit":
        from scoreline.models.saving import load
        from scoreline.simulation.checks import check_no_look_ahead

        if self.model or self.settings():
            raise SettingError("A saved fit has its own settings. Drop --fit, or drop the others.")
        fit = load(path)
        self.check(fit.model)
        check_no_look_ahead(fit, None if history is None else history.moment)
        return fit


def is_file(model: str) -> bool:
    return model.lower().endswith(".json") or Path(model).is_file()


def pairs(typed: tuple[str, ...], option: str, example: str, last: bool = False) -> dict[str, str]:
    """NAME=VALUE words, split at the first equals sign or at the last."""
    split = [text.rpartition("=") if last else text.partition("=") for text in typed]
    for text, (name, _, value) in zip(typed, split, strict=True):
        if not name.strip() or not value.strip():
            raise SettingError(f"Write {option} as in {example}, not {text!r}.")
    return {name.strip(): value.strip() for name, _, value in split}


def setting_value(text: str) -> Any:
    words = {"true": True, "yes": True, "false": False, "no": False, "none": None}
    if text.lower() in words:
        return words[text.lower()]
    try:
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    except ValueError:
        return text
