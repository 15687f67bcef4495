"""Whether a new model may be served. The calibration days decide, never the test period."""

from datetime import date

from flight_delays.features.ledger import Array
from flight_delays.features.world import day_number
from flight_delays.models.backtest import Backtest
from flight_delays.models.recipe import AUC_TOLERANCE, BRIER_TOLERANCE
from flight_delays.models.scores import Scores, score

_MIN_FLIGHTS = 100

Span = tuple[date, date]


def _worse(ours: Scores, theirs: Scores, auc_tolerance: float, rival: str) -> str | None:
    auc, their_auc = ours["auc"] or 0, theirs["auc"] or 0
    brier, their_brier = ours["brier"] or 0, theirs["brier"] or 0
    if auc <= their_auc - auc_tolerance:
        return f"its AUC is {auc:.4f}, and {rival}'s {their_auc:.4f}"
    if brier > their_brier * (1 + BRIER_TOLERANCE):
        return f"its Brier score is {brier:.4f}, and {rival}'s {their_brier:.4f}"
    return None


def against_baseline(new: Backtest) -> str | None:
    """Why it fails, if it does."""
    rows = new.of("calibration")
    labels, baseline = new.rows["label"][rows], new.rows["baseline"][rows]
    return _worse(score(labels, new.calibrated(rows)), score(labels, baseline), 0, "the baseline")


def _unseen(model: Backtest, fitted: Span) -> Array:
    """The calibration days' rows that are new to a model that was fitted on those days."""
    rows = model.of("calibration")
    days = model.rows["day"][rows]
    return rows[(days < day_number(fitted[0])) | (days > day_number(fitted[1]))]


def has_fair_window(new: Backtest, fitted: Span) -> bool:
    return len(_unseen(new, fitted)) >= _MIN_FLIGHTS


def against_current(new: Backtest, current: Backtest, fitted: Span) -> str | None:
    def scores(model: Backtest) -> Scores:
        rows = _unseen(model, fitted)
        return score(model.rows["label"][rows], model.calibrated(rows))

    return _worse(scores(new), scores(current), AUC_TOLERANCE, "the current model")
