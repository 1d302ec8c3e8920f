"""The user's budgets in words, and why an artifact misses them."""

from collections.abc import Mapping, Sequence

from pconv_edge.decisions.criteria import CRITERIA
from pconv_edge.decisions.evidence import why_shrunk_too_much
from pconv_edge.decisions.recommendation import ACCURACY_KEPT, Decision, Miss, Option
from pconv_edge.reports.content.numbers import significant
from pconv_edge.reports.content.tables import PLAIN_TITLES


def describe_budgets(budgets: Mapping[str, float], decisions: Sequence[Decision]) -> str:
    limits = "; ".join(f"{criterion_name(name)} {_limit(name, budget)}" for name, budget in budgets.items())
    text = f"Your budgets are: {limits}." if budgets else "You set no requirements with --budget."
    if any(decision.floors for decision in decisions):
        text += (
            f" To be recommended, an artifact must keep {ACCURACY_KEPT['map50']:.0%} of the best mAP50 and "
            f"{ACCURACY_KEPT['detection_probability']:.0%} of that model's recall, of all targets and of small ones."
        )
    return text


def objection(option: Option) -> str:
    """Why it does not qualify, as a clause."""
    if shrunk := why_shrunk_too_much(option.run, option.measurement):
        return shrunk[0].lower() + shrunk[1:].rstrip(".")
    if option.missing:
        return f"its accuracy is not established ({option.missing.rstrip('.')})"
    misses = (_describe_miss(miss, is_agreement=option.measurement.agreement is not None) for miss in option.misses)
    return ", and ".join([*(f"it {line}" for line in option.measurement.over_budget), *misses])


def remedies(option: Option, budgets: Mapping[str, float]) -> list[str]:
    """What the user can do to make it qualify."""
    lines = []
    if option.measurement.over_budget:
        lines.append("Export an FP32 artifact, which loses no accuracy, or allow a larger loss with --max-drop.")
    clear = [miss.criterion for miss in option.misses if miss.value is not None and not miss.is_unsure]
    if any(CRITERIA[name].group == "latency" for name in clear):
        lines.append("For more speed, export with --slim or a smaller --imgsz, or use a faster device.")
    if given := [name for name in clear if name in budgets]:
        lines.append(f"To accept it as it is, relax --budget for {' and '.join(given)}.")
    if len(given) < len(clear):
        lines.append("To accept its accuracy, set your own minimum with --budget map50=….")
    return lines


def criterion_name(criterion: str) -> str:
    return PLAIN_TITLES.get(criterion) or CRITERIA[criterion].title.partition(", ")[0]


def _describe_miss(miss: Miss, is_agreement: bool) -> str:
    criterion, name = CRITERIA[miss.criterion], criterion_name(miss.criterion)
    verb, limit = "are" if "frame" in name else "is", _limit(miss.criterion, miss.budget)
    if miss.value is None:
        return f"its {name} {verb} unknown (measuring that needs {criterion.needs})"
    value = _with_unit(miss.criterion, criterion.show(miss.value))
    if miss.is_bound:
        value += " or more"
    if miss.is_unsure:
        return f"its {name} {verb} {value}, too close to the budget of {limit} to be sure (more --processes may tell)"
    if not miss.is_bound and criterion.show(miss.value) == criterion.show(miss.budget):
        value = f"just {'under' if criterion.is_floor else 'over'} {value}"  # rounding hides the difference
    if is_agreement and criterion.group == "accuracy":
        value += " against the trained model's detections"
    return f"its {name} {verb} {value} and must be {limit}"


def _limit(name: str, budget: float) -> str:
    return f"{'at least' if CRITERIA[name].is_floor else 'at most'} {_with_unit(name, significant(round(budget, 3)))}"


def _with_unit(name: str, value: str) -> str:
    return f"{value} {CRITERIA[name].title.partition(', ')[2]}".strip()
