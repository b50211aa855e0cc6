"""The report's photos, and the heat maps of where the model looked in them."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.analysis.heat_maps import LastMaps, heat_map, with_heat
from engine.common.downloads import NotDownloaded
from engine.data.photos import Colours
from playground.report.blocks import Block, Figure, Figures, Paragraph, Picture
from playground.report.evidence import Evidence

_MOST_SHOWN = 8


def photo_figures(evidence: Evidence, captions: dict[int, str]) -> Block:
    """The judged photos at these indices, each beside its heat map if that can be made."""
    try:
        heated = _heated(evidence, list(captions))
    except NotDownloaded:
        heated = {}
    figures = []
    for index, caption in captions.items():
        photo = evidence.dataset.table.photos[evidence.judgement.rows[index]]
        pictures = [Picture.of_photo(photo.pixels(), "The photo")]
        pictures += [Picture.of_photo(heated[index], "Its heat map")] if heated else []
        figures.append(Figure(photo.name, pictures, caption))
    return Figures(figures, across=2 if heated else 4)


def where_it_looks(evidence: Evidence) -> Iterator[Block]:
    judgement, backbone = evidence.judgement, evidence.dataset.inputs.backbone
    assert backbone
    if not backbone.is_downloaded:
        yield Paragraph(f"Heat maps need {backbone.title}, which had not been downloaded.")
        return
    yield Paragraph(
        "In a heat map, the places that speak most for the model's answer glow yellow. If they "
        "are not on the thing itself, it has learnt something else, such as the background. These "
        f"photos were drawn at random. The maps are as coarse as {backbone.title}'s last layer."
    )
    drawn = np.random.default_rng(0).permutation(len(judgement.rows))[:_MOST_SHOWN].tolist()
    classes, said, true = judgement.classes, judgement.predicted_classes, judgement.actual_classes
    captions = {n: f"Actual {classes[true[n]]}, Predicted {classes[said[n]]}" for n in drawn}
    yield photo_figures(evidence, captions)


def _heated(evidence: Evidence, indices: Sequence[int]) -> dict[int, Colours]:
    dataset, judgement = evidence.dataset, evidence.judgement
    assert dataset.inputs.backbone
    photos = {index: dataset.table.photos[judgement.rows[index]] for index in indices}
    maps, heated = dict(LastMaps(dataset.inputs.backbone).of(list(photos.values()))), {}
    for index, photo in photos.items():
        chosen = int(judgement.predicted_classes[index])
        heat = heat_map(evidence.model, dataset.inputs, maps[photo], chosen)
        heated[index] = with_heat(photo.pixels(), heat)
    return heated
