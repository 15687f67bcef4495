"""Whether a new model may be served. The calibration days decide, never the test period."""

from datetime import date

from flight_delays.features.world import day_number
from flight_delays.models.backtest import Backtest
from flight_delays.models.recipe import AUC_TOLERANCE, BRIER_TOLERANCE
from flight_delays.models.scores import Scores, score

_MIN_FLIGHTS = 100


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


def has_fair_window(new: Backtest, fitted_until: date) -> bool:
    """Whether enough of the calibration days are new to a model that was fitted until then."""
    days = new.rows["day"][new.of("calibration")]
    return int((days > day_number(fitted_until)).sum()) >= _MIN_FLIGHTS


def against_current(new: Backtest, current: Backtest, fitted_until: date) -> str | None:
    def unseen(model: Backtest) -> Scores:
        rows = model.of("calibration")
        rows = rows[model.rows["day"][rows] > day_number(fitted_until)]
        return score(model.rows["label"][rows], model.calibrated(rows))

    return _worse(unseen(new), unseen(current), AUC_TOLERANCE, "the current model")
