"""Data, layers and training settings as one immutable, validated value."""

from typing import Annotated, Literal

from pydantic import Field

from engine.common.settings import Settings
from engine.data.settings import MAX_SEED, Data
from engine.data.signature import Signature
from engine.experiments.controls import Controls
from engine.experiments.decision import Decision
from engine.experiments.lesson_steps import MAX_STEPS, LessonStep
from engine.experiments.methods import AnyMethod, Backpropagation
from engine.experiments.training import Training
from engine.networks.blocks import MAX_LAYERS, LayerOrBlock, Unrolled, unroll
from engine.networks.layers import Dense
from engine.networks.layers.activated import ActivationName
from engine.networks.layers.base import Frozen, RateMultiplier
from engine.networks.layers.dense import StartingBiases, StartingWeights

FORMAT = 2


class Output(Settings):
    """The last layer. Its width follows from the data and the loss."""

    activation: ActivationName = Field(
        "linear",
        description="Bends the output before the loss sees it. Cross-entropy brings its own "
        "sigmoid or softmax.",
    )
    components: int = Field(
        3,
        ge=1,
        le=32,
        title="Components",
        description="How many Gaussians the mixture loss has for each input.",
    )
    rate_multiplier: RateMultiplier = 1.0
    frozen: Frozen = False
    weights: StartingWeights = None
    biases: StartingBiases = None


class Experiment(Settings):
    format: Literal[2] = Field(2, description="The version of this file format.")
    title: str = Field("Untitled", description="The name shown in the window and the gallery.")
    description: str = Field("", description="A sentence or two for the gallery.")
    topic: str = Field("", max_length=60, description="Its heading in the gallery.")
    seed: int = Field(
        0, ge=0, le=MAX_SEED, description="Draws the starting weights, batch order and dropout."
    )
    speed: Annotated[float, Field(ge=0.001)] | None = Field(
        None, description="The epochs a second that the window turns to when this is opened."
    )
    data: Data = Data()
    layers: tuple[LayerOrBlock, ...] = Field(
        (Dense(), Dense()),
        max_length=MAX_LAYERS,
        description="The hidden layers in order. An empty list is a linear model.",
    )
    output: Output = Output()
    training: Training = Training()
    method: AnyMethod = Backpropagation()
    decision: Decision = Decision()
    controls: Controls = Controls()
    steps: tuple[LessonStep, ...] = Field((), max_length=MAX_STEPS)

    @property
    def unrolled(self) -> Unrolled:
        return unroll(self.layers)

    def decision_for(self, signature: Signature) -> Decision:
        """The decision that holds for this data, allowing for the tilt that class weights give."""
        decision, weights = (
            self.decision.among(signature.targets.classes),
            self.training.class_weights,
        )
        if weights == "balanced":
            return decision.tilted(1 / signature.odds)
        return (
            decision.tilted(weights[-1] / weights[0])
            if isinstance(weights, tuple) and weights
            else decision
        )
