"""One self-contained HTML page: no script, and no request."""

import io
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from html import escape, unescape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from scoreline.analysis.notes import for_readers
from scoreline.display import figures
from scoreline.display.columns import as_column
from scoreline.files import replacing
from scoreline.report import shown, tables
from scoreline.report.links import Links, slugs

if TYPE_CHECKING:
    from jinja2 import Environment

_SIGNATURE = '<meta name="generator" content="Scoreline">'
# An inline SVG must not carry a fixed size, ids or style rules: they would apply to the page.
_NOT_INLINE = re.compile(
    r'<style.*?</style>|(?<=<g) id="\w+"|(?<=<svg) [^>]*?(?= viewBox)| xmlns="[^"]*"(?= version)',
    re.DOTALL,
)
_SECTION = re.compile(r'<section id="(\w+)">\s*<h2>(.*?)</h2>')
_COLOUR = re.compile(r"((?:fill|stroke): )(#[0-9a-f]{6})")


@dataclass(frozen=True, eq=False)
class Report:
    """A page in one file, with no script and no network use. In a notebook it shows itself.

    Attributes
    ----------
    title
        The page's title.
    html
        Its whole text.

    Examples
    --------
    >>> import scoreline as sl
    >>> sl.backtest_report(sl.backtest("elo", sl.sample(), start="2017-05-01")).title
    'Backtest'
    """

    title: str
    html: str = field(repr=False)

    def save(self, path: str | Path) -> None:
        """Write the page. A failure leaves an earlier file whole.

        Parameters
        ----------
        path
            The file to write.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.Report("Hello", "<h1>Hello</h1>").save("hello.html")
        """
        with replacing(Path(path)) as scratch:
            scratch.write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        return (
            f'<iframe sandbox title="{escape(self.title)}" srcdoc="{escape(self.html)}" '
            'style="width:100%;height:720px;border:0"></iframe>'
        )


def is_page(path: Path, subject: str = "") -> bool:
    """Whether Scoreline wrote this file, and not about another competition than `subject`."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(300).decode("utf-8", "replace")
    about = re.search(r'<meta name="subject" content="(.+?)">', head)
    return _SIGNATURE in head and (not about or not subject or about[1] == _slug(subject))


def rendered(template: str, title: str, **shown: Any) -> str:
    """`site` is the name of the site that the page is part of, if any."""
    usual: dict[str, Any] = {"links": Links(), "site": None, "source": None, "subject": ""}
    return _environment().get_template(f"{template}.html").render(usual | shown, title=title)


def _sections(html: str) -> list[tuple[str, str]]:
    """The id and heading of each section, for the contents. Users' text has no `<` left in it."""
    return [(key, unescape(name)) for key, name in _SECTION.findall(html)]


def _slug(name: str) -> str:
    return slugs([name])[name]


def day(when: date) -> str:
    return f"{when.day} {when:%B %Y}"


def _drawn(name: str, *arguments: Any) -> str:
    """A chart as inline SVG, its text left as text, whatever Matplotlib style the user has set."""
    from matplotlib import style

    from scoreline.report import charts

    draw: Callable[..., Any] = getattr(charts, name)
    buffer, ours = io.StringIO(), {"svg.fonttype": "none", "svg.hashsalt": name}
    unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    with style.context(["default", ours]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the browser has the fonts
        draw(*arguments).savefig(buffer, format="svg", metadata=unsigned)
    svg = buffer.getvalue()
    svg = _NOT_INLINE.sub("", svg[svg.index("<svg") :])
    return Markup(_COLOUR.sub(lambda found: found[1] + _themed().get(found[2], found[2]), svg))


@cache
def _themed() -> dict[str, str]:
    """The stylesheet's name for each colour of the charts, so that they follow its dark theme."""
    from scoreline.report.charts import canvas, lines

    names = ("INK", "MUTED", "RULE", "FAINT", "PALE", "WASH")
    colours = {getattr(canvas, name): name.lower() for name in names} | {"#ffffff": "paper"}
    colours |= {stroke["color"]: f"line{k}" for k, stroke in enumerate(lines.STROKES[:4])}
    return {colour: f"var(--{name})" for colour, name in colours.items()}


def _plotted(name: str, *arguments: Any, most: int = 5) -> Any:
    from scoreline.report.charts import ratings, scores, season
    from scoreline.report.plots import plot

    kinds: dict[str, Callable[..., Any]] = {
        "race": season.race_lines,
        "club": season.club_lines,
        "ratings": ratings.rating_lines,
        "saved": scores.saved_lines,
    }
    return plot(kinds[name](*arguments), most)


def _plain(value: Any) -> Any:
    return figures.one_line(value) if type(value) is str else value


@cache
def _environment() -> "Environment":
    from importlib.metadata import version

    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("scoreline.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_plain,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "bars": tables.bars,
        "drawn": _drawn,
        "laid_out": tables.laid_out,
        "plotted": _plotted,
        "shown": shown,
        "version": version("scoreline"),
    }
    environment.filters |= {
        "as_column": as_column,
        "for_readers": for_readers,
        "ordinal": figures.ordinal,
        "sections": _sections,
        "slug": _slug,
        "signed": figures.signed(2),
        "day": day,
        "figure": figures.formatted,
        "handicap": figures.handicap,
        "heading": figures.heading,
        "odds": figures.odds,
        "percent": figures.whole_percent,
    }
    return environment
