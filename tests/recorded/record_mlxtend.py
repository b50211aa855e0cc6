"""Writes mlxtend.json: uv run --with mlxtend python tests/recorded/record_mlxtend.py"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from mlxtend.frequent_patterns import apriori, association_rules

ITEMS = ["bread", "butter", "jam", "whole milk", "tea", "crème", "beer"]


def record(count, support, confidence):
    random = np.random.default_rng(count)
    tastes = random.random((3, len(ITEMS))) ** 2
    held = random.random((count, len(ITEMS))) < tastes[random.integers(3, size=count)]
    frame = pd.DataFrame(held[held.any(axis=1)], columns=ITEMS)
    found = association_rules(apriori(frame, support, use_colnames=True), min_threshold=confidence)
    rules = [
        [
            sorted(each.antecedents),
            sorted(each.consequents),
            each.support,
            each.confidence,
            each.lift,
        ]
        for each in found.itertuples()
    ]
    baskets = ["".join(map(str, row)) for row in frame.to_numpy(int)]
    return {"support": support, "confidence": confidence, "baskets": baskets, "rules": rules}


if __name__ == "__main__":
    cases = [record(70, 0.1, 0.61), record(150, 0.08, 0.43)]
    text = json.dumps({"items": ITEMS, "cases": cases})
    Path(__file__).with_name("mlxtend.json").write_text(text + "\n")
