from typing import Any

import polars as pl

from scoreline.cli.betting import Terms
from scoreline.cli.options import Storing
from scoreline.cli.output import Output
from scoreline.cli.terminal import note
from scoreline.errors import SettingError
from scoreline.report.text.plans import plans_text, trials_text


def run(
    name: str | None = None,
    /,
    *,
    competition: tuple[str, ...] = (),
    trials: bool = False,
    terms: Terms = Terms(),
    storing: Storing = Storing(),
    output: Output = Output(),
) -> None:
    """Register what you will bet and how it will be tested, before you look. Or list the plans.

    Example: `scoreline plan epl --competition E0 --bookmaker bet365 --from 2022-08-01
    --to 2025-06-30`

    Parameters
    ----------
    name
        The plan's name. With no terms, show that plan; with no name, show them all.
    competition
        A competition to bet on, by name or code. Repeat it for each.
    trials
        List every backtest and tuning trial in the log instead.
    """
    from scoreline.analysis.plans import advice
    from scoreline.analysis.plans import plans as listing
    from scoreline.betting import plans
    from scoreline.evaluation.trials import trials as logged

    store = storing.opened()
    if competition or terms.given:
        period, betting = terms.period, terms.betting
        needed: dict[str, Any] = {"a name": name, "--competition": competition}
        needed |= {"--bookmaker": betting.bookmaker, "--from": period.start, "--to": period.end}
        if missing := [option for option, given in needed.items() if not given]:
            raise SettingError(f"A plan needs {', '.join(missing)}.")
        plan = plans.Plan(
            needed["a name"],
            competitions=",".join(competition),
            start=needed["--from"],
            end=needed["--to"],
            model=terms.source.source(),
            strategy=betting.strategy(),
        )
        plans.register(plan, store=store)
        note(f"Registered {plan}.", *advice(plan, store))
    elif trials:
        output.emit(logged(store), trials_text)
        return
    found = listing(store)
    if name is not None:
        if name.strip() not in found["name"].to_list():
            plans.load_plan(name, store)  # says what there is
        found = found.filter(pl.col("name") == name.strip())
    output.emit(found, plans_text)
