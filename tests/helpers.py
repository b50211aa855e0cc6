"""Short ways to set up and compare runs."""

import io
import zipfile

import numpy as np
from PIL import Image

from engine.experiments.experiment import Experiment
from engine.files.preset import read_preset
from engine.models.generator import Drawing, Generator
from engine.networks.probe import outputs
from engine.training.fitting import fit
from engine.training.run import Run
from engine.training.setup import Setup
from engine.training.trainer import Trainer
from presets import SHIPPED_PRESETS


def dense(units, activation="tanh", **more):
    return {"kind": "dense", "units": units, "activation": activation, **more}


def dropout(rate):
    return {"kind": "dropout", "rate": rate}


def start(**preset):
    return Run.start(Setup.load(Experiment.parse(preset)))


def shipped(name, seed=0):
    experiment = read_preset(SHIPPED_PRESETS[name])
    return Run.start(
        Setup.load(experiment.changed(seed=seed, data=experiment.data.changed(seed=seed)))
    )


def trained(run, epochs):
    trainer = Trainer(run)
    trainer.advance(last_epoch=trainer.epoch + epochs)
    return trainer.run()


def fit_of(run, kind, **settings):
    """The model that this method fits to the run's data."""
    experiment = run.experiment.changed(method={"kind": kind, **settings})
    return fit(Setup(experiment, run.dataset), run.dataset)


def flat(weights):
    return np.concatenate([values.ravel() for layer in weights for values in layer.values()])


def same_weights(one, other):
    return np.array_equal(flat(one.state.weights), flat(other.state.weights))


def write(folder, content, name="data.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def flowers_csv(rows=90, names=("length", "colour", "kind")):
    """A number with gaps, a category with gaps, and three classes that the number gives away."""
    random = np.random.default_rng(0)
    lines = [",".join(names)]
    for row in range(rows):
        length = "" if row % 29 == 7 else f"{row % 3 * 2 + random.normal(0, 0.45):.2f}"
        colour = "NA" if row % 31 == 5 else random.choice(["red", "white"])
        lines.append(f"{length},{colour},{('daisy', 'poppy', 'rose')[row % 3]}")
    return "\n".join(lines) + "\n"


def patients_csv(rows=300, seed=0):
    """An id, two numbers, and two classes that overlap."""
    random = np.random.default_rng(seed)
    dose, age = random.normal(size=(2, rows))
    is_ill = random.random(rows) < 1 / (1 + np.exp(0.7 - 1.5 * dose))
    lines = (
        f"{n + 1},{dose[n]:.3f},{age[n]:.3f},{'yes' if is_ill[n] else 'no'}" for n in range(rows)
    )
    return "\n".join(["id,dose,age,ill", *lines]) + "\n"


def sensors_csv(gap="-200"):
    """Three sensors that tell nothing of each other, but fail together."""
    lines = [
        ",".join(map(str, row)) for row in np.random.default_rng(0).normal(20, 5, (300, 3)).round(2)
    ]
    lines[::6] = [",".join([gap] * 3)] * 50
    return "\n".join(["heat,damp,ozone", *lines])


SYMPTOMS = ("fever", "cough", "rash", "pet")


def symptoms_csv(rows=200, seed=0):
    """Three numbers, and four targets with two classes: 0 and 1, words, a tick, and two labels."""
    random = np.random.default_rng(seed)
    lines = [",".join(("age", "dose", "weight", *SYMPTOMS))]
    for values in random.normal(size=(rows, 3)):
        a, b, c = values + random.normal(0, 0.1, 3)
        targets = int(a + b > 0), ("Nein", "Ja")[int(a > 0.5)], "x" * int(b > 0.8)
        cells = *values.round(3), *targets, "dog" if c > 0 else "cat"
        lines.append(",".join(map(str, cells)))
    return "\n".join(lines) + "\n"


class GuardedMemory:
    """A zone on both sides of each buffer. NaN there shows a stray read; numbers, a stray write."""

    def __init__(self, pattern):
        self._pattern, self._zones = pattern.astype(np.float32), []

    def allocate(self, size):
        block = np.concatenate([self._pattern, np.zeros(size, np.float32), self._pattern])
        self._zones += [block[:1024], block[-1024:]]
        return block[1024:-1024]

    def is_intact(self):
        return {zone.tobytes() for zone in self._zones} == {self._pattern.tobytes()}


def idx_bytes(array):
    return bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes()


def write_images(folder, each=12, seed=0):
    """Grey images of 10 by 12 pixels, with a level or an upright line on noise."""
    random = np.random.default_rng(seed)
    for name in ("level", "upright"):
        (folder / name).mkdir(parents=True)
        for number in range(each):
            pixels = random.integers(60, size=(10, 12), dtype=np.uint8)
            (pixels if name == "level" else pixels.T)[random.integers(1, 9)] = 255
            Image.fromarray(pixels).save(folder / name / f"{number}.png")


def open_document(rows, spans=()):
    """An .ods file. `spans` has the number of rows that some cells are merged over, by position."""

    def cell(text, span):
        merged = f' table:number-rows-spanned="{span}"' if span else ""
        value = f' office:value-type="string"><text:p>{text}</text:p>' if text else ">"
        return f"<table:table-cell{merged}{value}</table:table-cell>"

    lines = "".join(
        "<table:table-row>"
        + "".join(cell(text, dict(spans).get((r, c))) for c, text in enumerate(row))
        + "</table:table-row>"
        for r, row in enumerate(rows)
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{lines}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


def first_answers(run):
    """A few numbers that depend on all of a model, whatever its kind."""
    model, dataset = run.model(), run.dataset
    if dataset.targets.samples:
        generator = Generator.of(model)
        return Drawing(generator, generator.seeds(4)).run().ravel().tolist()
    if world := dataset.problem.world:
        seen = world.observations(world.typical_states(4))
        return outputs(run.network(), world.inputs(seen)).ravel().tolist()
    return model.answers(dataset.x[:4]).reshape(4, -1)[:, :10].ravel().tolist()
