"""The real results that ship with the package."""

from pathlib import Path

from scoreline.history import History
from scoreline.sources.reading import read

CREDIT = (
    "Premier League results, 2013/14 to 2016/17, from openfootball "
    "(github.com/openfootball/football.json) by way of vega-datasets. Public domain."
)


def sample_path() -> Path:
    """The sample as a file, which any command accepts.

    Returns
    -------
    pathlib.Path
        A CSV file inside the installed package.

    Examples
    --------
    >>> import scoreline as sl
    >>> sl.sample_path().name
    'sample.csv'
    """
    return Path(__file__).with_name("sample.csv")


def sample() -> History:
    """The Premier League from 2013/14 to 2016/17: 1,520 public-domain results from openfootball.

    Four wrong scores and the dates of fifteen rescheduled matches are corrected. A match moved
    within its round may still carry the round's date, which is up to three days out.

    Returns
    -------
    History
        Results only: no odds, xG or half-time scores.

    Examples
    --------
    >>> import scoreline as sl
    >>> sl.sample().matches.height
    1520
    """

    return read(sample_path())
