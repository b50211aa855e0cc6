"""The kinds of `[method]`: a network that learns live, or a model that is fitted in one go."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from engine.agents.policy_gradient import Ppo, Reinforce
from engine.agents.q_learning import Dqn, QLearning
from engine.classical.algorithms import ALGORITHMS, AnyAlgorithm
from engine.classical.hidden_markov import HiddenMarkov
from engine.classical.method import FittedMethod, LiveMethod, MethodSettings
from engine.common.words import joined
from engine.data.dataset import Dataset
from engine.experiments.training import Training
from engine.generative.diffusion import Diffusion
from engine.generative.gan import Gan
from engine.generative.vae import Vae
from engine.grouping.k_means import KMeans
from engine.grouping.mixture import GaussianMixture
from engine.grouping.som import Som
from engine.networks.blocks import MAX_LAYERS, LayerOrBlock

MAX_NETWORKS, MAX_PARTS = 16, 8

_MOST_COUNTED = 4000  # Its table is a network's weights, and must stay within their limit.


class Backpropagation(LiveMethod):
    kind: Literal["backpropagation", "network"] = "backpropagation"
    title = "Network"
    help = "The layers and the training settings, learning live."

    @field_validator("kind")
    @classmethod
    def _name_alike(cls, kind: str) -> str:
        """`compare` calls it the network."""
        return "backpropagation"


class Ensemble(FittedMethod):
    kind: Literal["ensemble"] = "ensemble"
    title = "Ensemble of networks"
    help = "Averages networks that differ only in their seed, so that their luck cancels out."

    networks: int = Field(
        4, ge=1, le=MAX_NETWORKS, title="Networks", description="More give a steadier fit."
    )
    layers: Annotated[tuple[LayerOrBlock, ...], Field(max_length=MAX_LAYERS)] | None = Field(
        None, description="By default, the experiment's own."
    )
    training: Training | None = Field(None, description="By default, the experiment's own.")

    @property
    def in_a_sentence(self) -> str:
        return "the trained network" if self.networks == 1 else super().in_a_sentence

    @property
    def described(self) -> str:
        return self.in_a_sentence if self.networks == 1 else super().described

    @property
    def about(self) -> str:
        alone = "One network, trained to the end. More would be averaged."
        return alone if self.networks == 1 else self.help


TRAINED_NETWORK = Ensemble(networks=1)


class CountedBigram(FittedMethod):
    kind: Literal["bigram"] = "bigram"
    title, predicts = "Counted bigram", ("tokens",)
    help = "Counts how often each token follows each other one. It sees no further back than that."

    def refusal(self, dataset: Dataset) -> str:
        if (form := dataset.problem.text) and len(form.symbols) > _MOST_COUNTED:
            return f"takes at most {_MOST_COUNTED:,} symbols"
        return super().refusal(dataset)


Part = Annotated[AnyAlgorithm | Ensemble, Field(discriminator="kind")]


def _part_name(part: Part) -> str:
    """A blend may have two ensembles: of the experiment's network, and of another."""
    is_other = isinstance(part, Ensemble) and part.layers is not None
    return "ensemble of other networks" if is_other else part.title.lower()


class Blend(FittedMethod):
    kind: Literal["blend"] = "blend"
    title = "Blend"
    help = "A weighted mean of models that go wrong in different ways."

    parts: tuple[Part, ...] = Field(
        (Ensemble(), ALGORITHMS["gradient_boosting"]),
        min_length=1,
        max_length=MAX_PARTS,
        description="Each is a method of its own.",
    )
    shares: tuple[Annotated[float, Field(gt=0, le=1e6)], ...] = Field(
        (), description="How much each part counts. By default, all count the same."
    )

    @model_validator(mode="after")
    def _check_shares(self) -> Self:
        if len(self.shares) not in (0, len(self.parts)):
            raise ValueError(f"shares must list {len(self.parts)} numbers, one for each part.")
        return self

    @property
    def weighted_parts(self) -> list[tuple[float, Part]]:
        """Each part after its share. The shares add up to 1."""
        shares = self.shares or (1.0,) * len(self.parts)
        return [(share / sum(shares), part) for share, part in zip(shares, self.parts, strict=True)]

    @property
    def described(self) -> str:
        parts = [f"{_part_name(part)} ({share:.0%})" for share, part in self.weighted_parts]
        return f"a blend of {joined(parts)}"

    @property
    def about(self) -> str:
        return f"{self.help} This is {self.described}."

    def refusal(self, dataset: Dataset) -> str:
        reasons = ((part.title.lower(), part.refusal(dataset)) for part in self.parts)
        return next((f"has a part, {title}, that {why}" for title, why in reasons if why), "")


AnySelfContained = (
    Diffusion
    | Vae
    | Gan
    | Ppo
    | Reinforce
    | Dqn
    | QLearning
    | HiddenMarkov
    | KMeans
    | GaussianMixture
    | Som
)
AnyMethod = Annotated[
    Backpropagation | AnyAlgorithm | Ensemble | Blend | CountedBigram | AnySelfContained,
    Field(discriminator="kind"),
]
_SELF_CONTAINED = {kind().kind: kind() for kind in get_args(AnySelfContained)}
METHODS: dict[str, MethodSettings] = {
    each.kind: each
    for each in (Backpropagation(), *ALGORITHMS.values(), Ensemble(), Blend(), CountedBigram())
} | _SELF_CONTAINED
