"""Folders and files of images, as people really have them."""

import shutil
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
import tifffile
from helpers import start, write, write_images
from PIL import Image

from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.reading.image_folders import arrange
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.files.saved_run import read_run, save_run
from engine.predicting.files import predict_file


def load(path, **data):
    return start(data={"file": str(path), **data}).dataset


def arranged(folders, top_folders=None):
    """From how many images each folder has, to each folder's part and class."""
    paths = [
        (*name.split("/"), f"{n}.png") for name, count in folders.items() for n in range(count)
    ]
    return {"/".join(path[:-1]): found for path, found in arrange(paths, top_folders).files.items()}


@pytest.mark.parametrize(
    "parts",
    [
        {"training_set": TRAIN, "test_set": TEST},
        {"archive/data/Training": TRAIN, "archive/data/Testing": TEST},
        {"seg_train/seg_train": TRAIN, "seg_test/seg_test": TEST},
        {"train": TRAIN, "valid": VALIDATION, "test": TEST},
        {"TrainImages": TRAIN, "val": VALIDATION},
        {"lernen": TRAIN, "pruefen": TEST},
        {"photos": TRAIN},
        {"train": TRAIN},
    ],
    ids=str,
)
def test_a_split_is_known_by_its_shared_subfolders(parts):
    folders = {f"{top}/{c}": (part, c) for top, part in parts.items() for c in ("ant", "bee")}
    sizes = {name: 9 if part == TRAIN else 3 for name, (part, _) in folders.items()}
    assert arranged(sizes) == folders


@pytest.mark.parametrize(
    "folders",
    [
        {"train": (TRAIN, "train"), "car": (TRAIN, "car")},
        {"train/old": (TRAIN, "train"), "car/red": (TRAIN, "car")},
        {"train/old": (TRAIN, "train"), "car/old": (TRAIN, "car"), "bus/red": (TRAIN, "bus")},
        {f"{c}/{n}": (p, c) for c in ("cat", "dog") for n, p in (("train", TRAIN), ("test", TEST))},
    ],
)
def test_classes_may_have_folders_of_their_own(folders):
    assert arranged(dict.fromkeys(folders, 3)) == folders


def test_images_of_no_class_are_left_out():
    assert set(arranged({"train/a": 2, "train/b": 2, "test": 5})) == {"train/a", "train/b"}
    assert set(arranged({"train/a": 2, "train/b": 2, "test/unknown": 5})) == {"train/a", "train/b"}
    with pytest.raises(InputError, match="a subfolder for each class"):
        arranged({"train": 3, "test": 2})


def test_folders_that_could_be_classes_or_a_split_are_asked_about():
    sizes = {"first/a": 2, "first/b": 2, "second/a": 6, "second/b": 6}
    with pytest.raises(InputError, match=r"Say which \(data.folders\)"):
        arranged(sizes)
    assert set(arranged(sizes, "classes").values()) == {(TRAIN, "first"), (TRAIN, "second")}
    assert list(arranged(sizes, "parts").items())[1:3] == [
        ("second/b", (TRAIN, "b")),
        ("first/a", (TEST, "a")),
    ]


def test_the_users_validation_images_are_kept_in_a_zip_file_and_in_a_saved_run(tmp_path):
    for seed, (name, each) in enumerate({"train": 10, "val": 2, "test": 3}.items()):
        write_images(tmp_path / "all/pictures" / name, each, seed)
    archive = shutil.make_archive(tmp_path / "pictures", "zip", tmp_path / "all")
    run = start(data={"file": archive})
    assert run.dataset.parts.tolist() == [TRAIN] * 20 + [VALIDATION] * 4 + [TEST] * 6
    assert np.array_equal(run.dataset.x, load(tmp_path / "all").x)
    save_run(run, tmp_path / "a.nnp")
    again = Dataset.prepare(
        read_run(tmp_path / "a.nnp").dataset.source, run.experiment.data.changed(seed=5)
    )
    assert np.array_equal(again.parts, run.dataset.parts)


RAMP = np.linspace(0, 1, 64).reshape(8, 8)


def png_of_16_bit_colour(values):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    rows = b"".join(b"\0" + row.repeat(3).astype(">u2").tobytes() for row in values)
    head = chunk(b"IHDR", struct.pack(">IIBBBBB", 8, 8, 16, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def white_on_transparent(values):
    return Image.fromarray(np.dstack([np.full((8, 8), 255), 255 * values]).astype(np.uint8))


SAVERS = {
    "float.tif": lambda v, path: Image.fromarray(v.astype(np.float32)).save(path),
    "tiny.tif": lambda v, path: Image.fromarray((v / 1e4).astype(np.float32)).save(path),
    "10-bit.tif": lambda v, path: Image.fromarray((1023 * v).astype(np.uint16)).save(path),
    "signed.tif": lambda v, path: Image.fromarray((2000 * v - 1000).astype(np.int32)).save(path),
    "10-bit-colour.png": lambda v, path: path.write_bytes(png_of_16_bit_colour(1023 * v)),
    "double.tif": lambda v, path: tifffile.imwrite(path, v, byteorder=">", compression="zlib"),
    "float-colour.tif": lambda v, path: tifffile.imwrite(
        path, np.dstack([v] * 3), photometric="rgb"
    ),
    "lzw.tif": lambda v, path: Image.fromarray((4095 * v).astype(np.uint16)).save(
        path, compression="tiff_lzw"
    ),
    "white.png": lambda v, path: white_on_transparent(v).save(path),
}


@pytest.mark.parametrize("name", SAVERS)
def test_deep_and_pale_images_keep_their_picture_and_their_brightness(tmp_path, name):
    for label, brightness in (("bright", 1), ("dim", 0.4)):
        (tmp_path / "all" / label).mkdir(parents=True)
        SAVERS[name](RAMP * brightness, tmp_path / "all" / label / name)
    run = start(data={"file": str(tmp_path / "all"), "scaling": "none", "split": [1, 0, 0]})
    assert run.dataset.x == pytest.approx(255 * np.outer([1, 0.4], RAMP), abs=1.1)
    alone, both = (
        predict_file(run.model(), tmp_path / path).prediction.answers
        for path in (f"all/dim/{name}", "all")
    )
    assert alone[0] == pytest.approx(both[1])


def test_photos_from_phones_and_browsers_are_predicted_and_other_files_named(tmp_path):
    write_images(tmp_path / "all")
    (new := tmp_path / "new").mkdir()
    photo = Image.new("RGB", (64, 64), "grey")
    photo.save(new / "a.jfif", "JPEG")
    photo.save(new / "b.avif")
    pillow_heif.from_pillow(photo).save(new / "c.HEIC")
    write(new, "raw", "d.cr2")
    predicted = predict_file(start(data={"file": str(tmp_path / "all")}).model(), new)
    assert predicted.cells.to_series().to_list() == ["a.jfif", "b.avif", "c.HEIC"]
    assert "Skipped 1 file that could not be read: d.cr2." in predicted.prediction.notices
