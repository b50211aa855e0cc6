"""The settings of how a network is trained."""

from typing import Annotated, Literal

from pydantic import Field

from engine.common.settings import Settings, one_of
from engine.networks.initialisers import INITIALISERS
from engine.networks.losses import LOSSES
from engine.networks.optimizers import OPTIMIZERS
from engine.networks.schedules import SCHEDULES, warmed


class Training(Settings):
    loss: Annotated[str, one_of(LOSSES)] | None = Field(
        None,
        title="Loss",
        description="The measure of error that training makes small. By default, cross-entropy "
        "for classes and mean squared error for numbers.",
    )
    optimizer: Annotated[str, one_of(OPTIMIZERS)] = Field(
        "adam", title="Optimizer", description="The rule that turns gradients into weight changes."
    )
    learning_rate: Annotated[float, Field(ge=0, le=1e12)] | None = Field(
        None,
        title="Learning rate",
        description="The size of each step. Too small is slow; too large overshoots. By default, "
        "the optimizer's usual rate.",
    )
    batch_size: Annotated[int, Field(ge=1, le=10**9)] | Literal["all"] = Field(
        32,
        title="Batch size",
        description="How many rows are seen before each step. Small batches take many noisy "
        "steps; large ones take a few steady steps.",
    )
    momentum: float = Field(
        0.9,
        ge=0,
        lt=1,
        title="Momentum",
        description="The share of its speed that the momentum and Nesterov optimizers keep.",
    )
    weight_decay: float = Field(
        0.0,
        ge=0,
        le=1e6,
        title="Weight decay",
        description="Shrinks every weight a little at each step, apart from the optimizer (as in "
        "AdamW). Smaller weights give smoother fits.",
    )
    l1: float = Field(
        0.0,
        ge=0,
        le=1e6,
        title="L1 penalty",
        description="Adds l1 · Σ|w| to the loss, which drives unneeded weights to zero.",
    )
    l2: float = Field(
        0.0,
        ge=0,
        le=1e6,
        title="L2 penalty",
        description="Adds l2/2 · Σw² to the loss: weight decay as the textbooks have it.",
    )
    variational: bool = Field(
        False,
        title="Variational",
        description="Learn a Gaussian for each dense weight, rather than one value. Every batch "
        "draws its own weights, and predictions use the means.",
    )
    prior_spread: float = Field(
        3.0,
        gt=1e-6,
        le=1e6,
        title="Prior spread",
        description="The standard deviation that variational weights have before any data.",
    )
    warm_up: int = Field(
        4000,
        ge=0,
        le=10**12,
        title="Warm-up",
        description="The prior comes in over so many batches, so that variational weights find "
        "the signal first. 0 is off.",
    )
    class_weights: (
        Literal["equal", "balanced"] | tuple[Annotated[float, Field(gt=0, le=1e6)], ...]
    ) = Field(
        "equal",
        title="Class weights",
        description="How much each class's rows count in the loss. Balanced makes every class "
        "count the same in all, however rare. A list gives a weight for each class in order.",
    )
    init: Annotated[str, one_of(["auto", *INITIALISERS])] = Field(
        "auto",
        title="Starting weights",
        description="How weights are drawn at the start. Auto suits each layer's activation.",
    )
    train_biases: bool = Field(
        True, title="Train biases", description="Whether biases learn, or stay as they are."
    )
    shuffle: bool = Field(
        True, title="Shuffle rows", description="Whether each epoch takes the rows in a new order."
    )
    hardest_first: bool = Field(
        False,
        title="Hardest first",
        description="Each epoch takes the rows in order of their loss, worst first.",
    )
    input_noise: float = Field(
        0.0,
        ge=0,
        le=100,
        title="Input noise",
        description="The spread of the normal noise that is added to the scaled inputs while "
        "training. It smooths the fit.",
    )
    shift: float = Field(
        0.0,
        ge=0,
        le=16,
        title="Shift",
        description="While training, each image is moved by up to so many pixels each way. 0 is "
        "off.",
    )
    rotation: float = Field(
        0.0,
        ge=0,
        le=180,
        title="Rotation",
        description="While training, each image is turned by up to so many degrees. 0 is off.",
    )
    clip: float = Field(
        0.0,
        ge=0,
        le=1e12,
        title="Clip gradient at",
        description="A gradient with a greater norm is shortened to this. 0 is off.",
    )
    schedule: Annotated[str, one_of(SCHEDULES)] = Field(
        "constant", title="Schedule", description="How the learning rate falls as the epochs go by."
    )
    schedule_epochs: int = Field(
        200, ge=1, le=10**12, title="Period", description="The schedule's period, in epochs."
    )
    schedule_factor: float = Field(
        0.1,
        ge=0,
        lt=1,
        title="Factor",
        description="The share of the rate that is left after one period.",
    )
    schedule_by: Literal["epoch", "batch"] = Field(
        "epoch",
        title="Moves each",
        description="Whether the schedule moves once an epoch, or a little with every batch, "
        "which suits a few long epochs.",
    )
    rate_warm_up: int = Field(
        0,
        ge=0,
        le=10**12,
        title="Rate warm-up",
        description="The learning rate rises from zero over so many batches, which steadies a "
        "transformer's first steps. 0 is off.",
    )
    patience: int = Field(
        0,
        ge=0,
        le=10**12,
        title="Patience",
        description="Stop when the validation loss has not improved for so many epochs. 0 is off.",
    )
    target_loss: float = Field(
        0.0,
        ge=0,
        le=1e30,
        title="Target loss",
        description="Stop when the training loss is this low. 0 is off.",
    )
    min_gradient: float = Field(
        0.0,
        ge=0,
        le=1e30,
        title="Least gradient",
        description="Stop when the gradient over all training rows, penalties included, has a norm "
        "this small. 0 is off.",
    )
    min_change: float = Field(
        0.0,
        ge=0,
        le=1,
        title="Least change",
        description="Stop when the training loss has changed by at most this share of itself in "
        "each of three epochs running. 0 is off.",
    )
    epochs: int = Field(
        500,
        ge=0,
        le=10**12,
        title="Epochs",
        description="How many passes to make over the training rows. The window only pauses "
        "there, and Play goes on.",
    )
    keep: Literal["best", "last"] = Field(
        "best",
        title="Weights to keep",
        description="The weights to use once training has ended by itself: those with the lowest "
        "validation loss, or the last. A lesson keeps the last unless it says otherwise.",
    )

    @property
    def rate(self) -> float:
        usual = OPTIMIZERS[self.optimizer].usual_rate
        return usual if self.learning_rate is None else self.learning_rate

    def rate_at(self, epochs: float, batch: int) -> float:
        """The learning rate after so many epochs, for the batch of this number, counted from 1."""
        periods = (epochs if self.schedule_by == "batch" else int(epochs)) / self.schedule_epochs
        share = SCHEDULES[self.schedule].share(periods, self.schedule_factor)
        return self.rate * share * warmed(batch, self.rate_warm_up)
