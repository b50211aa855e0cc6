"""k-means, which is shown beside the models on a plane, but predicts no target."""

from typing import Any, Literal

from pydantic import Field

from engine.classical.method import MethodSettings
from engine.common.numerics import Numbers
from engine.data.dataset import Dataset


class KMeans(MethodSettings):
    kind: Literal["k_means"] = "k_means"
    title = "k-means"
    help = "Finds k clusters with no look at the labels. The crosses are their centres."

    k: int = Field(3, ge=2, le=32, title="Clusters k", description="How many to look for.")

    def refusal(self, dataset: Dataset) -> str:
        has_plane = len(dataset.input_names) == 2 and not dataset.is_shaped
        return "" if has_plane else "is shown only on a plane"

    def clusters(self, x: Numbers) -> Any:
        from sklearn import cluster

        return cluster.KMeans(min(self.k, len(x)), n_init=4, random_state=0).fit(x)
