"""Says what a student's try and a stored search are about, so that each counts only while that is unchanged.

A fingerprint is a hash of facts, each under a word that is chosen here or in a candidate's `facts`. The
records' own names and order play no part. A fact that is None is left out, so a new fact orphans nothing if
it is None for every worksheet that could be made before. Saved files hold these hashes: never change a word.
"""

import json

from core.base.cache import Memory
from core.worksheet.error_model import WeightsRule
from core.worksheet.inputs import Data, Folds, Scheme, Worksheet

_of_data = Memory(8)  # A table can have very many corrections.


def problem_fingerprint(sheet: Worksheet) -> str:
    """What the right answers depend on. Names, the title, confirmations and the chosen pair do not count."""
    errors = sheet.errors
    return _hash(
        {
            "candidates": [_stated(candidate.facts) for candidate in sheet.candidates],
            "decimal mark": sheet.decimal or None,
            "data": _data_fingerprint(sheet.data),
            "common scale": sheet.common_scale or None,
            "own weights": _own_weights(sheet),
            "errors": None if errors.is_independent else (errors.kind, errors.columns, errors.along),
            "form of BIC": sheet.bic_form,
            "total sum of squares": sheet.exercise.tss if sheet.exercise else None,
        }
    )


def search_inputs(sheet: Worksheet) -> str:
    """What a search's result depends on. The worksheet's candidates do not count."""
    search = sheet.search
    return _hash(
        {
            "data": _data_fingerprint(sheet.data),
            "formula": search.formula.strip(),
            "method": search.method.value,
            "lowest BIC only": search.best_only,
            "kept terms": search.keep,
            "largest size": search.max_size,
            "factors split": search.split_factors,
            "family": search.family,
            "best overall": search.top,
            "folds": _fold_facts(sheet.folds) if search.cross_validate else None,
        }
    )


def _own_weights(sheet: Worksheet) -> list[object] | None:
    """Each fitted candidate's weights; None if all follow the worksheet's."""
    if all(candidate.weights is WeightsRule.WORKSHEET for candidate in sheet.data_candidates):
        return None
    return [(w.column, w.power) if w else None for w in map(sheet.weights_of, sheet.data_candidates)]


def _fold_facts(folds: Folds) -> dict[str, object]:
    """Only the settings that decide which rows are held out together."""
    if folds.scheme is Scheme.GROUPS:
        return {"count": folds.count or "one for each group", "groups": folds.group}
    if folds.count is None:
        return {"count": "one for each row"}
    seed = folds.seed if folds.scheme is Scheme.RANDOM else None
    return _stated({"count": folds.count, "scheme": folds.scheme.value, "seed": seed})


def _data_fingerprint(data: Data | None) -> str | None:
    return _of_data.recall(data.identity, lambda: _hash(_data_facts(data))) if data else None


def _data_facts(data: Data) -> dict[str, object]:
    """The cells and weights that a fit sees. The file's name, and the order of corrections, do not count."""
    corrections, stack, weights = data.corrections, data.corrections.stack, data.weights
    return {
        "table": data.digest,
        "typed cells": sorted(corrections.cells) or None,
        "column kinds": sorted(corrections.kinds) or None,
        "missing values": sorted(corrections.missing) or None,
        "rows left out": sorted(corrections.left_out) or None,
        "rows put back": sorted(corrections.put_back) or None,
        "stack": (stack.name, stack.columns) if stack else None,
        "stacked groups": stack.groups if stack and stack.groups else None,
        "weights": (weights.column, weights.power) if weights else None,
    }


def _stated(facts: dict[str, object]) -> dict[str, object]:
    return {word: fact for word, fact in facts.items() if fact is not None}


def _hash(facts: dict[str, object]) -> str:
    from hashlib import sha256  # It loads OpenSSL, which a typed comparison does without.

    text = json.dumps(_stated(facts), sort_keys=True, ensure_ascii=False, separators=(",", ":"))
    # Saving turns half a character into "?" too, so the hash is the same after it.
    return sha256(text.encode(errors="replace")).hexdigest()[:16]
