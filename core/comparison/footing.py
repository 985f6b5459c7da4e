"""Whether fits share one scale and one set of weights, and how to say so where they do not."""

from collections.abc import Sequence

from msgspec.structs import replace

from core.fitting.fit import Fit
from core.fitting.scale import Scale
from core.text.phrases import listed
from core.worksheet.candidates import response_key
from core.worksheet.error_model import NamedWeights


def scales_differ(fits: Sequence[Fit]) -> bool:
    return len({fit.scale for fit in fits}) > 1


def weights_differ(fits: Sequence[Fit]) -> bool:
    """Only fits to data can be ranked with different weights, so only they count."""
    return len({fit.weighting for fit in fits if fit.from_data}) > 1


def differences(fits: Sequence[Fit]) -> str:
    """What keeps their RSS values from being compared: any of "scales", "weights" and "families"."""
    some_have_no_rss = len({fit.basis for fit in fits if fit.from_data}) > 1
    kinds = {"scales": scales_differ(fits), "weights": weights_differ(fits), "families": some_have_no_rss}
    return " and ".join(word for word, differs in kinds.items() if differs)


def common_column(fits: Sequence[Fit]) -> str:
    """The column on whose scale some transformed response has been put; empty if there is none."""
    return next((fit.scale.column for fit in fits if fit.scale and not fit.scale.is_plain), "")


def with_typed_on_scale(fits: Sequence[Fit]) -> tuple[Fit, ...]:
    """Gives each typed fit the scale that its response names: the common one, or that of a fit to data."""
    scales = {response_key(fit.response): fit.scale for fit in fits if fit.scale}
    if not scales:
        return tuple(fits)
    first = next(iter(scales.values()))
    if len(set(scales.values())) == 1:
        scales[""] = first  # An unnamed response is stated to be the same as the others.
    scales.setdefault(response_key(first.column), Scale(first.column))
    return tuple(f if f.from_data else replace(f, scale=scales.get(response_key(f.response))) for f in fits)


def weights_in_words(fit: Fit) -> str:
    if isinstance(fit.weighting, NamedWeights):
        return f"the weights {fit.weighting.name}"
    return "weights" if fit.is_weighted else "no weights"


def sentences(fits: Sequence[Fit]) -> list[str]:
    """What a conclusion has to say about the scale and the weights of ranked fits."""
    said = [f"The errors were taken to be {each.model.described}." for each in [fits[0].errors] if each]
    if column := common_column(fits):
        responses = dict.fromkeys(fit.response for fit in fits if fit.is_transformed and fit.response)
        said.append(
            f"Likelihoods for {listed(responses, 4)} were put on the scale of {column}, by adding "
            "−2 Σ ln |g′(y)| to −2ℓ, where g is the transform."
        )
    if weights_differ(fits):
        names = (fit.weighting.name if isinstance(fit.weighting, NamedWeights) else "none" for fit in fits)
        said.append(f"Their weights w were, in order, {listed(names, 8)}, and each −2ℓ includes −Σ ln w.")
    elif named := [fit.weighting.name for fit in fits if isinstance(fit.weighting, NamedWeights)]:
        said.append(f"The fits and their RSS were weighted by {named[0]}.")
    elif any(fit.is_weighted for fit in fits):
        said.append("The fits and their RSS were weighted.")
    return said
