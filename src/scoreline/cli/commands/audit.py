from scoreline.cli.betting import Terms
from scoreline.cli.options import Data, Paths
from scoreline.cli.output import Output
from scoreline.cli.terminal import progress
from scoreline.display.figures import printable


def run(
    *paths: Paths,
    plan: str | None = None,
    terms: Terms = Terms(),
    data: Data = Data(),
    output: Output = Output(),
) -> int:
    """Check a backtest for look-ahead, leakage, multiple testing and stale odds.

    Exits with 3 if a step fails. To audit a class of your own, call `scoreline.audit` in Python.

    Example: `scoreline audit data --model dixon-coles --from 2022-08-01`

    Parameters
    ----------
    plan
        A registered plan, in place of the options for the model, the bets and the period.
    """
    from scoreline.auditing.audit import audit

    history = data.load(paths).history
    chosen = terms.plan(plan, history, data)
    with progress("Auditing") as advance:
        found = audit(chosen, history, progress=advance, store=data.opened())
    output.emit(found.to_frame(), lambda _: printable(repr(found)))
    return 0 if found.passed else 3
