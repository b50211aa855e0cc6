"""Writes hmmlearn.json: uv run --with hmmlearn python tests/recorded/record_hmmlearn.py"""

import json
from pathlib import Path

import numpy as np
from hmmlearn.hmm import CategoricalHMM

PSEUDO_COUNT, ROUNDS = 0.1, 3


def record(states, symbols, lengths):
    random = np.random.default_rng(states)
    model = CategoricalHMM(
        states,
        startprob_prior=1 + PSEUDO_COUNT / states,
        transmat_prior=1 + PSEUDO_COUNT / states,
        emissionprob_prior=1 + PSEUDO_COUNT / symbols,
        n_features=symbols,
        n_iter=ROUNDS,
        tol=-np.inf,
        init_params="",
    )
    model.startprob_ = random.dirichlet(np.ones(states))
    model.transmat_ = random.dirichlet(np.ones(states), states)
    model.emissionprob_ = random.dirichlet(np.ones(symbols), states)

    def chain():
        parts = model.startprob_, model.transmat_, model.emissionprob_
        return [each.tolist() for each in parts]

    sequences = [model.sample(length, random_state=length)[0] for length in lengths]
    case = {
        "chain": chain(),
        "sequences": [each.ravel().tolist() for each in sequences],
        "likelihoods": [model.score(each) for each in sequences],
        "paths": [model.decode(each)[1].tolist() for each in sequences],
    }
    model.fit(np.vstack(sequences), lengths)
    return case | {"trained": chain()}


if __name__ == "__main__":
    cases = [record(2, 6, [300]), record(4, 5, [40, 7, 1, 25])]
    Path(__file__).with_name("hmmlearn.json").write_text(json.dumps(cases) + "\n")
