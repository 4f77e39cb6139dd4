"""A tournament as it stands: its outlook and its coming matches."""

from typing import NamedTuple

from scoreline.analysis.fits import Origin, origin_of
from scoreline.analysis.matches import Previews, previews
from scoreline.history import History
from scoreline.history.coming import coming
from scoreline.models.base import Fit
from scoreline.rules.matches import among
from scoreline.simulation.tournament_outlook import TournamentOutlook


class Cup(NamedTuple):
    outlook: TournamentOutlook
    previews: Previews | None
    origin: Origin


def cup_of(fit: Fit, history: History, outlook: TournamentOutlook, days: float) -> Cup:
    fixtures = coming(history, None, days).filter(competition=outlook.competition)
    found = previews(fit, among(fixtures, outlook.teams), outlook)
    return Cup(outlook, found, origin_of(fit, history))
