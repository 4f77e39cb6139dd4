"""The stage that the name of a round implies.

Names may be in English, German, Spanish, Portuguese, French, Italian or Dutch.
"""

import re
from functools import lru_cache

from scoreline.competitions import Competition
from scoreline.text import unaccented


class _Words:
    """Whole words to search for. They are compiled on first use, which most reads never make."""

    def __init__(self, *patterns: str) -> None:
        self._pattern = rf"\b(?:{'|'.join(patterns)})\b"

    def search(self, text: str) -> re.Match[str] | None:
        return re.search(self._pattern, text) if text else None


_FRIENDLY = _Words(
    r"friendl(y|ies)|pre ?season|all stars?|freundschaftsspiele?|testspiele?|amistosos?",
    r"amica(l|ux)|amichevol[ei]|vriendschappelijk|oefen(wedstrijd|duel)\w*",
)
_TIE = _Words(
    r"(semi|quarter|halb|viertel|achtel|sechzehntel|halve|kwart|achtste|demi|meias?) ?fina\w+",
    r"semis|quarters|sf|qf|r ?(16|32|64)|(round of|last|ronda de|runde der letzten) \d+",
    r"octavos|cuartos|dieciseisavos|oitav[ao]s|quart[ao]s|quarts?|huitiemes?|seiziemes?",
    r"ottavi|quarti|sedicesimi|knock ?out|k ?o (runde|phase)",
    r"(third|3rd) place|(spiel um )?platz (3|drei)|tercer (puesto|lugar)|terceiro lugar",
    r"troisieme place|terzo posto|troostfinale",
)
_FINAL = _Words(r"fina(l|ls|le|les|li|is)|endspiel")
_LEG = _Words(
    r"legs?|replay|hinspiel|ruckspiel|match (aller|retour)|heenwedstrijd|terugwedstrijd",
    r"qualif\w+ (round|runde)|qualifikationsrunde|preliminar[ye]?|preliminaire|voorronde",
    r"(fase|ronda) previa|pre eliminatoria|\d vorrunde",
)
_QUALIFYING = _Words(r"qualif\w+|clasificacion|kwalificatie")
_PLAYOFF = _Words(
    r"play ?(offs?|outs?|in)|barrages?|spareggi?o?|repechage|repesca(gem)?|liguilla",
    r"nacompetitie|relegationsspiele?|wild ?card|reclasificacion|decider|entscheidungsspiel",
)
_UP_OR_DOWN = _Words(
    r"relegation|promotion|aufstieg|abstieg|descenso|ascenso|promocion|permanencia",
    r"rebaixamento|despromocao|promocao|retrocessione|promozione|degradatie|promotie",
)
_TITLE = _Words(r"championship|meister|titulo|campeao|scudetto|salvezza|kampioens?")
_SECTION = _Words(r"group|round|gruppe|runde|grupo|fase|groupe|poule|girone|groep|ronde")
_GROUP = _Words(
    r"groups?|gruppen?(phase|spiele?)?|grupos?|groupes?|poules?|gironi|gruppo|girone [a-z]",
    r"groep(sfase)?|league (stage|phase|[a-d])|ligaphase|fase (de )?liga|phase de ligue",
    r"fase campionato|competitiefase",
)
_REGULAR = _Words(
    r"regular|reguliere?|regolare|grunddurchgang|hinrunde|ruckrunde|apertura|clausura",
    r"(meister|abstiegs|aufstiegs|qualifikations)(runde|gruppe)",
)
_MATCHDAY = _Words(
    r"match ?(day|week)|game ?week|week|md|gw|spieltag|jornada|fecha|rodada|journee|giornata",
    r"speel(dag|ronde)",
)
_ROUND = _Words(r"round|runde|ronda|ronde|tour|turno")
_CUP = _Words(r"cup(en)?|\w*pokal\w*|copa|taca|coupe|coppa|beker|kupa(si)?", r"trophy|shield|vase")


@lru_cache(maxsize=1 << 12)
def stage(text: str, league: bool | None = None) -> str | None:
    """One of `schema.STAGE`, or None where the name does not tell, as "Round 3" does not.

    `league` says whether the competition is a league, where that is known. A league's ties are
    play-offs and its groups are league play; a cup's play-offs are knockout rounds.
    """
    found = _stage(_plain(text), league)
    if league is None or found is None:
        return found
    if league:
        return {"knockout": "playoff", "group": "league"}.get(found, found)
    return {"playoff": "knockout", "league": "group"}.get(found, found)


@lru_cache(maxsize=1 << 12)
def stage_in(competition: Competition, text: str) -> str | None:
    """The stage of a round of this competition. A cup's round that does not tell is "cup"."""
    league = competition.is_league
    if league is None and _CUP.search(_plain(competition.name)):
        league = False
    found = stage(text, league)
    if found is None and _FRIENDLY.search(_plain(competition.name)):
        return "friendly"
    return found or ("cup" if league is False else None)


def is_numbered(text: str) -> bool:
    """Whether a name is such as "Matchday 3" or "Round 3"."""
    plain = _plain(text)
    return bool(re.search(r"\d", plain) and (_MATCHDAY.search(plain) or _ROUND.search(plain)))


def split_title(title: str) -> tuple[str, str | None]:
    """A competition and its round, from such as "Ligue 1 - Journée 31". A group is no round."""
    if parts := re.fullmatch(r"(.+?)(?: [-–—|/] |[,:] )(.+)", title):
        last = _plain(parts[2])
        tie = any(words.search(last) for words in (_TIE, _FINAL, _PLAYOFF))
        alone = not re.search(r" [-–—|/] |[,:] ", parts[2])
        if alone and (tie or is_numbered(last)):
            return parts[1], parts[2]
        if not alone and (inner := split_title(parts[2]))[1]:
            return title[: parts.start(2)] + inner[0], inner[1]
    return title, None


def _stage(text: str, league: bool | None) -> str | None:
    if _FRIENDLY.search(text):
        return "friendly"
    matchday = bool(_MATCHDAY.search(text) and re.search(r"\d", text))
    numbered = matchday or bool(re.search(r"(group|round|stage|phase) - \d+$", text))
    playoff = _PLAYOFF.search(text)
    up_or_down = _UP_OR_DOWN.search(text)
    if _TIE.search(text) or _LEG.search(text) or (_FINAL.search(text) and not numbered):
        return "playoff" if (playoff and "knock" not in text) or up_or_down else "knockout"
    if playoff:
        # Some leagues call the groups after a split play-offs.
        table = "group" in text or (matchday and (league or _TITLE.search(text) or up_or_down))
        return "league" if table and league is not False else "playoff"
    if up_or_down or _TITLE.search(text):
        # API-Football numbers the matchdays of a split, and not its "Relegation Round" ties.
        alone = not _SECTION.search(text) or re.search(r"round$|, round [12]$", text)
        tie = up_or_down and alone and not numbered
        return "playoff" if tie else "league"
    if _REGULAR.search(text):
        return "league"
    if _GROUP.search(text) or (matchday and re.match(r"league\b", text)):
        return "group"
    if _QUALIFYING.search(text) and not numbered:
        return "knockout"
    if text in ("league", "liga", "ligue", "campionato", "competitie") or (
        matchday and league is not None
    ):
        return "league"
    return "cup" if _CUP.search(text) else None


def _plain(text: str) -> str:
    """Lower-case words and numbers, keeping only a dash that stands alone, and commas."""
    text = unaccented(text).encode("ascii", "ignore").decode()
    return " ".join(re.findall(r"[a-z]+,?|\d+,?|(?<= )-(?= )", text))
