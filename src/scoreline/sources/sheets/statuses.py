"""The words for how far a match has got. A word that is not here is never taken as played."""

import re
from functools import lru_cache

from scoreline.text import alphanumeric, unaccented

PLAYED, EXTRA_TIME, SHOOTOUT = "played", "extra time", "shoot-out"
NOT_STARTED, UNFINISHED, POSTPONED = "not started", "unfinished", "postponed"
CANCELLED, AWARDED = "cancelled", "awarded"
NO_RESULT = frozenset([NOT_STARTED, UNFINISHED, POSTPONED, CANCELLED])
NOT_PLAYED_OUT = NO_RESULT | {AWARDED}

_WORDS = {
    PLAYED: """played finished ft fulltime final complete completed ended end result closed done
    over post regular regulartime normal normaltime beendet gespielt abgepfiffen endstand ende
    finalizado finalizada terminado terminada jugado fin encerrado encerrada realizado jogado fim
    termine terminee joue fini finita finale terminata giocata conclusa gespeeld afgelopen einde
    beeindigd uitgespeeld""",
    EXTRA_TIME: """aet et extratime afterextratime afteret finalaet ot aot overtime afterovertime
    finalot asdet goldengoal gg silvergoal nv nverl verl verlangerung nachverlangerung prorroga
    pror pro traslaprorroga trasprorroga enlaprorroga tiempoextra te prorrogacao naprorrogacao
    aposprorrogacao prolongamento aposprolongamento ap apresprolongation apresprolongations prol
    approl prolongation prolongations dts supplementari doposupplementari dopoisupplementari
    naverlenging verlenging""",
    SHOOTOUT: """pen pens penalties penalty onpens onpenalties afterpenalties afterpens afterpen
    finalpen ftpen pso pk pks shootout penaltyshootout aetpens aetpen ie ne elfmeterschiessen
    imelfmeterschiessen nachelfmeterschiessen penales penaltis porpenales porpenaltis enpenales
    nospenaltis gp tab tirsaubut auxtirsaubut dcr rig rigori airigori doporigori wns
    strafschoppen nastrafschoppen""",
    NOT_STARTED: """scheduled notstarted ns timed fixture upcoming pending unplayed notplayed
    incomplete future pre prematch preview tbd tba tbc tobeplayed timetobedefined missing open
    geplant angesetzt offen ausstehend nichtbegonnen programado pendiente porjugar nojugado
    noiniciado agendado naoiniciado arealizar avenir programme prevu nonjoue programmata
    inprogramma dagiocare noniniziata gepland nogtespelen nietgespeeld nietbegonnen""",
    UNFINISHED: """live inplay inprogress playing started paused ht halftime 1h 2h firsthalf
    secondhalf 1sthalf 2ndhalf abandoned aband abd abn ab aa suspended susp interrupted int
    unfinished lauft abgebrochen abbruch abgebr abbr unterbrochen envivo enjuego suspendido
    interrumpido abandonado aovivo emandamento suspenso interrompido encours arrete interrompu
    suspendu incorso sospesa sosp interrotta bezig gestaakt""",
    POSTPONED: """postponed postp ppd pst pp p pvp delayed off calledoff verlegt verschoben
    ausgefallen aplazado apl pospuesto postergado adiado adiada reporte remis rinviata rinviato
    rinv posticipata uitgesteld afgelast""",
    CANCELLED: """cancelled canceled canc cancl can cc void voided vv annulled expunged abgesagt
    annulliert cancelado cancelada anulado annule annullata annullato geannuleerd vervallen""",
    AWARDED: """awarded award awd wo walkover homewalkover awaywalkover forfeit forfeited
    technicalloss gewertet wertung kampflos adjudicado incomparecencia forfait tapisvert
    surtapisvert tav atavolino reglementair""",
}
_STATUS = {word: status for status, words in _WORDS.items() for word in words.split()}
_IN_REMARK = {
    AWARDED: r"\b(win|match|game|tie|points?|victory|result) (was |were )?awarded|^awarded"
    r"|\bwalk.?over|\bforfeit|\bgewertet|\ba tavolino|\btapis vert"
    r"|^\D*\bconceded( the)?( match| game| tie)?\W*$",
    SHOOTOUT: r"\b(on|after) (pens|penalt)|shoot.?out|elfmeterschiessen|\b(por|nos) penal"
    r"|tirs au but|\b(ai|di) rigor|strafschoppen",
    EXTRA_TIME: r"extra.time|\ba\.?e\.?t\b|verlangerung|\bprorrog|prolongation|supplementari"
    r"|verlenging",
    UNFINISHED: r"abandon|\b(match|game|play) (was )?suspended|abgebrochen|gestaakt",
    CANCELLED: r"\bcancel(l?ed|ad[oa])\b|\ban+ul+(ed|ee?|iert|at[oa]|ad[oa])\b|abgesagt",
    POSTPONED: r"postpon|verlegt|aplazad|\badiad|rinviat|uitgesteld",
}


@lru_cache(maxsize=1 << 12)
def status(text: str) -> str | None:
    """The status that a whole cell states, or None if it is not one that we know."""
    if re.fullmatch(r"\d{1,3}(\+\d+)?'", text):
        return UNFINISHED
    key = alphanumeric(text)
    return _STATUS.get(key) or _STATUS.get(re.sub(r"^(status|match|game|spiel|partido)", "", key))


def in_remark(text: str) -> str | None:
    """The status that a free remark states or mentions. Those with other meanings do not count."""
    whole = (
        status(text) if text.lower().strip(". ") in ("pens", "aet", "w/o", "ppd", "void") else None
    )
    return whole or mentioned(text)


def mentioned(text: str) -> str | None:
    """The status that words with no other meaning show, as in "Win awarded to the away team"."""
    plain = unaccented(text)
    return next((name for name, words in _IN_REMARK.items() if re.search(words, plain)), None)
