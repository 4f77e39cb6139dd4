from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from scoreline.cli.options import Data, ModelChoice, Paths
from scoreline.cli.output import Output
from scoreline.cli.pages import page_and_table, publish, writable
from scoreline.cli.terminal import note
from scoreline.cli.testing import Running, varied


def run(
    *paths: Paths,
    vary: Annotated[tuple[str, ...], Parameter(alias="--setting")] = (),
    start: Annotated[str | None, Parameter(name="--from")] = None,
    until: str | None = None,
    end: Annotated[str | None, Parameter(name="--to")] = None,
    refit: Literal["day", "week", "round"] | None = None,
    score: str = "log_loss",
    save: Path | None = None,
    data: Data = Data(),
    choice: ModelChoice = ModelChoice(),
    running: Running = Running(),
    output: Output = Output(),
) -> None:
    """Choose a model's settings on earlier seasons, and report on later ones that it never saw.

    With --output NAME.html, it also writes a web page with the curves.

    Example: `scoreline tune data/ --model dixon-coles --vary half_life --save tuned.json`

    Parameters
    ----------
    vary
        A setting to choose, or one with its values: half_life=180,365. Repeat it for each.
        Without this, the model's main settings.
    start
        The first day to tune on. Without this, the start of the second season.
    until
        The first day that is held out. Without this, about a third of the matches are.
    end
        The last day to report on.
    refit
        How often to fit again: weekly, or daily for a model that replays in one pass.
    score
        What to optimise: log_loss, unless you name another of backtest's columns.
    save
        Write the tuned model to this file, which --model accepts. So does --output NAME.json.
    """
    from scoreline.evaluation.tuning import tune
    from scoreline.models.registry import default_model
    from scoreline.report.text.backtests import tuning_table

    page, output = page_and_table(output)
    if not save and not output.format and output.kind == "json":
        save, output = output.output, Output()
    wanted = varied(vary)
    model = choice.build(choice.model or default_model([*choice.settings(), *wanted]))
    loaded = data.load(paths)
    if save:
        writable(save)
    with running.watched("Tuning") as how:
        found = tune(
            model,
            loaded.history,
            wanted,
            start=start,
            until=until,
            end=end,
            refit=refit,
            score=score.replace("-", "_"),
            competitions=loaded.competition,
            store=data.store,
            **how,
        )
    if save:
        found.save(save)
    output.emit(found.trials, tuning_table(found))
    note(*found.notes, f"Use it with: --model {save}" if save else "Keep it with: --save FILE.json")
    if page:
        from scoreline.report.testing import tuning_report

        publish(tuning_report(found, save.name if save else None), page)
