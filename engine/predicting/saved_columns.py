"""Which columns a file of predictions has, and what they are called."""

from collections.abc import Iterable, Mapping, Sequence

from engine.common.errors import InputError
from engine.common.words import listed
from engine.data.reading.columns import distinct_name
from engine.predicting.rows import Prediction

Results = Mapping[str, str]  # by the usual heading of each result to save: its name in the file


def result_headings(prediction: Prediction) -> list[str]:
    return [*prediction.label_headings, *prediction.figures()]


def named_after_targets(prediction: Prediction) -> Results:
    """The predictions alone, each with its target's name, as a submission file has them."""
    names = prediction.signature.targets.names
    headings = [each for each in result_headings(prediction) if each.startswith("prediction")]
    return dict(zip(headings, names, strict=False))


def column_names(own: Iterable[str], added: Iterable[str]) -> list[str]:
    """The header. An added column whose name is taken gets a number."""
    names = dict.fromkeys(own)
    for name in added:
        names[distinct_name(name, names)] = None
    return list(names)


def parse_results(prediction: Prediction, texts: Sequence[str]) -> Results:
    """Results from texts such as `p(yes)` or `prediction=Price`. A class may hold a = too."""
    headings, results = result_headings(prediction), {}
    for text in texts:
        fitting = [each for each in headings if text == each or text.startswith(f"{each}=")]
        if not fitting:
            raise InputError(f"There is no result “{text}”. The results are {listed(headings)}.")
        heading = max(fitting, key=len)
        results[heading] = text[len(heading) + 1 :].strip() or heading
    return results
