from scoreline.cli.betting import Terms
from scoreline.cli.options import Data, Paths
from scoreline.cli.output import Output
from scoreline.cli.pages import page_and_table, publish
from scoreline.cli.terminal import note, progress
from scoreline.display.figures import printable


def run(
    *paths: Paths,
    plan: str | None = None,
    terms: Terms = Terms(),
    data: Data = Data(),
    output: Output = Output(),
) -> None:
    """Run the eleven checkpoints, and say GO or NO BET.

    With no dates and no plan, it leaves the last third of the seasons unseen, for a plan.
    With --output NAME.html, it also writes a web page with charts.

    Example: `scoreline checklist data --plan epl`

    Parameters
    ----------
    plan
        A plan registered with `scoreline plan`. Without one, the verdict is NO BET.
    """
    from scoreline.auditing.checklist import checklist

    page, output = page_and_table(output)
    history = data.load(paths).history
    chosen = terms.plan(plan, history, data)
    with progress("Checking") as advance:
        found = checklist(history, chosen, progress=advance, store=data.opened())
    if output.kind != "table":
        note(found.headline, found.cause, f"Next: {found.next_step}")
    output.emit(found.checkpoints, lambda _: printable(repr(found)))
    if page:
        from scoreline.report.testing import checklist_report

        publish(checklist_report(found), page)
