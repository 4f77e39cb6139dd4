"""Who is at home in a tournament or a final, for sources that do not say."""

import re

from scoreline.competitions import INTERNATIONAL, Competition
from scoreline.countries import country
from scoreline.history.moments import to_date
from scoreline.history.schema import SIDES
from scoreline.sources.home_away import swap_record
from scoreline.sources.records import Record

# Final tournaments by the year in which they were played.
_HOSTS = {
    "FIFA World Cup": "1930 Uruguay;1934 Italy;1938 France;1950 Brazil;1954 Switzerland"
    ";1958 Sweden;1962 Chile;1966 England;1970 Mexico;1974 Germany;1978 Argentina;1982 Spain"
    ";1986 Mexico;1990 Italy;1994 USA;1998 France;2002 Japan,South Korea;2006 Germany"
    ";2010 South Africa;2014 Brazil;2018 Russia;2022 Qatar;2026 USA,Mexico,Canada"
    ";2030 Spain,Portugal,Morocco,Uruguay,Argentina,Paraguay",
    "UEFA Euro": "1984 France;1988 Germany;1992 Sweden;1996 England;2000 Belgium,Netherlands"
    ";2004 Portugal;2008 Austria,Switzerland;2012 Poland,Ukraine;2016 France"
    ";2021 England,Italy,Germany,Spain,Netherlands,Denmark,Hungary,Russia,Scotland"
    ";2024 Germany;2028 England,Scotland,Wales,Ireland",
    "Copa América": "2011 Argentina;2015 Chile;2016 USA;2019 Brazil;2021 Brazil;2024 USA",
    "African Cup of Nations": "2017 Gabon;2019 Egypt;2022 Cameroon;2024 Ivory Coast"
    ";2025 Morocco;2026 Morocco;2027 Kenya,Tanzania,Uganda",
    "AFC Asian Cup": "2015 Australia;2019 United Arab Emirates;2024 Qatar;2027 Saudi Arabia",
}
_CITIES_2026 = {
    "Mexico": "Mexico|México|Guadalajara|Monterrey|Zapopan|Guadalupe|Estadio",
    "Canada": "Toronto|Vancouver|BMO Field|BC Place",
}


def hosted(match: Record, competition: Competition, ground: str | None = None) -> Record:
    """At a final tournament only a host is at home, whichever way the pairing is printed."""
    located = competition.country == INTERNATIONAL and match.get("venue_country")
    if competition.name not in _HOSTS and not located:
        return match
    year = str(to_date(match["date"]).year)
    edition = re.search(rf"{year} ([^;]+)", _HOSTS.get(competition.name, ""))
    hosts = edition[1].split(",") if edition else []
    venue = match.get("venue_country") or (hosts[0] if len(hosts) == 1 else None)
    if not venue and ground and (competition.name, year) == ("FIFA World Cup", "2026"):
        venue = next((c for c, cities in _CITIES_2026.items() if re.search(cities, ground)), "USA")
    if venue:
        hosts, match = [venue], match | {"venue_country": venue}
    hosts = [country(host) or host for host in hosts]
    home, away = ((nation(match[side]) or match[side]) in hosts for side in SIDES)
    if home == away:
        return match | {"neutral": None if home else True}
    # A joint host plays its group at home, and may travel afterwards: another source may know.
    match = match | {"neutral": False if venue or match.get("stage") == "group" else None}
    return match if home else swap_record(match)


def nation(team: str) -> str | None:
    """The country whose national team this is."""
    return (
        country(re.sub(r" (Women's|Women|W|U\d\d)$", "", team))
        if len(team) > 3 or team == "USA"
        else None
    )
