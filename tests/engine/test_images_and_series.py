"""Reading images and series, and what is done with them."""

import gzip
import hashlib
import ssl
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from urllib.error import URLError

import numpy as np
import pytest
from helpers import dense, idx_bytes, shipped, start, trained, write, write_images
from PIL import Image
from strokes import DIGITS

from engine.analysis.autoencoding import code_space
from engine.analysis.driving import Drive
from engine.analysis.forecasting import forecast
from engine.analysis.judging import baseline
from engine.analysis.saliency import BUDGETS, attack, encoded_range
from engine.analysis.strokes import drawn_example
from engine.analysis.through_time import through_time
from engine.common.downloads import NotDownloaded
from engine.common.errors import InputError
from engine.common.progress import Cancelled, no_progress
from engine.data.builtin import DOWNLOADS
from engine.data.builtin.downloads import FILES
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.experiments import editing
from engine.files.saved_run import read_run, save_run
from engine.networks.probe import outputs
from engine.predicting.files import predict_file
from engine.training.edits import apply_edit

PIXELS = np.random.default_rng(0).integers(256, size=(30, 5, 4), dtype=np.uint8)
LABELS = np.arange(30, dtype=np.uint8) % 3


def load(path, **data):
    return start(data={"file": str(path), **data}, layers=[]).dataset


def test_a_folder_is_read_by_class_and_names_what_it_skips(tmp_path):
    write_images(tmp_path)
    write(tmp_path / "upright", b"\x89PNG\r\n", "broken.png")
    write(tmp_path / "upright", b"", ".DS_Store")
    dataset = load(tmp_path)
    assert (dataset.shape, dataset.targets.classes, len(dataset.x)) == (
        (1, 10, 12),
        ("level", "upright"),
        24,
    )
    assert "Skipped 1 file that could not be read: upright/broken.png." in dataset.notices


def test_images_of_any_size_and_mode_are_read_as_they_look(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "b").mkdir()
    Image.new("RGB", (300, 200), (255, 0, 0)).save(tmp_path / "a/1.bmp")
    Image.new("RGBA", (300, 200), (0, 0, 0, 0)).save(tmp_path / "a/2.png")
    Image.fromarray(np.full((90, 90), 128 * 257, np.uint16)).save(tmp_path / "b/3.png")
    sideways, turn = (
        Image.fromarray(np.repeat([[0], [255]], 50, 0).repeat(99, 1).astype(np.uint8)),
        Image.Exif(),
    )
    turn[0x0112] = 6  # a quarter turn to the right
    sideways.save(tmp_path / "b/4.JPG", "JPEG", exif=turn)
    dataset = load(tmp_path, scaling="none", split=[1, 0, 0])
    red, clear, deep, turned = dataset.x.reshape(4, 3, 32, 32)
    assert (red[:, 5, 5].tolist(), clear.min(), deep.mean().round(2)) == ([255, 0, 0], 255, 128)
    assert (turned[0, 5, 2], turned[0, 5, -2]) == (255, 0)
    assert load(tmp_path, shape=[8, 6, 1]).shape == (1, 8, 6)


def test_train_and_test_folders_stay_apart_and_copies_share_a_part(tmp_path):
    write_images(tmp_path / "train", each=20)
    write_images(tmp_path / "test", each=3, seed=1)
    for path in list((tmp_path / "train/level").iterdir()):
        path.with_stem(f"{path.stem} copy").write_bytes(path.read_bytes())
    dataset = load(tmp_path)
    names = np.array(dataset.table["file"].labels)[dataset.table["file"].values.astype(int)]
    assert {name.split("/")[0] for name in names[dataset.parts == TEST]} == {"test"}
    parts = dict(zip(names, dataset.parts, strict=True))
    assert all(part == parts[name.replace(" copy", "")] for name, part in parts.items())


def test_idx_npz_and_pixel_rows_give_the_same_images(tmp_path):
    write(tmp_path, gzip.compress(idx_bytes(PIXELS)), "train-images-idx3-ubyte.gz")
    labels = write(tmp_path, idx_bytes(LABELS), "train-labels.idx1-ubyte")
    np.savez(tmp_path / "a.npz", x=PIXELS, y=LABELS)
    np.savez(tmp_path / "b.npz", x_train=PIXELS[..., None].astype(float), y_train=LABELS)
    rows = [
        ",".join(map(str, [label, *image.ravel()]))
        for label, image in zip(LABELS, PIXELS, strict=True)
    ]
    csv = write(tmp_path, "\n".join(["label," + ",".join(f"p{n}" for n in range(20)), *rows]))
    for path, data in (
        (labels, {}),
        (tmp_path, {}),
        (tmp_path / "a.npz", {}),
        (tmp_path / "b.npz", {}),
        (csv, {"shape": [5, 4, 1]}),
    ):
        dataset = load(path, scaling="none", **data)
        assert dataset.shape == (1, 5, 4)
        assert np.array_equal(dataset.x, PIXELS.reshape(30, -1))
        assert np.array_equal(dataset.y[:, 0], LABELS)
    with pytest.raises(InputError, match="needs 25 input columns, and there are 20"):
        load(csv, shape=[5, 5, 1])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (idx_bytes(PIXELS)[:-1], "cut off"),
        (b"hello", "not an IDX"),
        (b"\0\0\x08\x03" + b"\xff" * 12, "cut off"),
        (idx_bytes(PIXELS), "labels are not beside it"),
    ],
)
def test_a_bad_idx_file_gets_a_plain_message(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        load(write(tmp_path, content, "my-images-idx3-ubyte"))


def test_each_channel_has_one_scale_from_the_training_rows(tmp_path):
    x = np.random.default_rng(0).normal((10, -3), (5, 0.1), (50, 6, 2)) + np.arange(6)[:, None]
    np.savez(tmp_path / "a.npz", x=x, y=np.arange(50) % 2)
    dataset = load(tmp_path / "a.npz")
    train = x[dataset.parts == TRAIN]
    expected = (x - train.mean(axis=(0, 1))) / train.std(axis=(0, 1))
    assert dataset.x.reshape(50, 2, 6) == pytest.approx(expected.swapaxes(1, 2), abs=1e-5)


def series_csv(dates, values):
    return "date,sales\n" + "".join(f"{d},{v}\n" for d, v in zip(dates, values, strict=True))


DAYS = np.arange("2023-12-10", "2024-01-29", dtype="datetime64[D]").tolist()


@pytest.mark.parametrize("style", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%d.%m.%y"])
@pytest.mark.parametrize("order", [np.arange(50), np.arange(50)[::-1], np.arange(50) * 7 % 50])
def test_a_series_is_split_in_time_order_however_its_file_is_sorted(tmp_path, style, order):
    content = series_csv([DAYS[n].strftime(style) for n in order], order**2 + 0.5)
    dataset = load(write(tmp_path, content), window=3, scaling="none")
    assert dataset.task.name == "forecast"
    assert dataset.x.tolist() == [[n * n + 0.5 for n in range(t - 3, t)] for t in range(3, 50)]
    assert dataset.parts.tolist() == [TRAIN] * 28 + [VALIDATION] * 10 + [TEST] * 9


def test_several_series_in_one_file_are_refused(tmp_path):
    with pytest.raises(InputError, match="some times come twice"):
        load(write(tmp_path, series_csv(DAYS * 2, np.arange(100) ** 2)))


def test_a_gap_takes_the_value_before_it_and_the_baseline_is_the_last_value(tmp_path):
    values = [n * n + 0.5 if n != 10 else "" for n in range(50)]
    dataset = load(write(tmp_path, series_csv(DAYS, values)), window=2, scaling="none")
    assert dataset.x[7:9].tolist() == [[49.5, 64.5], [81.5, 81.5]]
    trivial = baseline(dataset, dataset.rows(TEST))
    assert trivial.baseline_title == "Same as the last value"
    assert (trivial.actual - trivial.answers).ravel().tolist() == [2 * n - 1 for n in range(41, 50)]


def test_a_saved_forecast_fills_in_empty_rows_at_the_end(tmp_path):
    wave = np.sin(np.arange(50) / 2).round(5)
    training = {"optimizer": "levenberg_marquardt"}
    data = {"file": str(write(tmp_path, series_csv(DAYS[::-1], wave[::-1]))), "window": 2}
    save_run(trained(start(data=data, layers=[], training=training), 9), tmp_path / "run.nnp")
    new = write(tmp_path, series_csv(DAYS, [*wave[:40], *[""] * 10]), "new.csv")
    answers = predict_file(read_run(tmp_path / "run.nnp").model(), new).prediction.answers[:, 0]
    assert np.isnan(answers[:2]).all()
    assert answers[2:] == pytest.approx(wave[2:], abs=1e-3)


def test_a_forecast_rolls_on_from_the_end_of_training_and_hides_the_test_rows():
    run = trained(shipped("forecast"), 150)
    found = forecast(run.model(), run.dataset, show_test=False)
    truth = run.dataset.table["wave"].values[found.rolled_from :][:30]
    assert run.dataset.parts[found.rolled_from - 1 :][:2].tolist() == [TRAIN, VALIDATION]
    assert run.dataset.parts[found.rows].max() == VALIDATION
    assert np.corrcoef(found.rolled[:30, 0], truth)[0, 1] > 0.9


@pytest.mark.long
def test_an_lstm_remembers_where_an_rnn_forgets():
    """One run can be lucky or unlucky, even by rounding."""

    def usual_accuracy(runs):
        return np.median([trained(run, 80).final_scores()["test"]["accuracy"] for run in runs])

    lstm = shipped("long-memory")
    rnn = {"data": dict(lstm.experiment.data), "layers": [{"kind": "rnn", "units": 8}]}
    assert usual_accuracy(shipped("long-memory", seed) for seed in range(5)) > 0.95
    assert usual_accuracy(start(**rnn, seed=seed) for seed in range(5)) < 0.7
    found = through_time(lstm.setup, lstm.network(), 0, lstm.dataset.x[0])
    assert found.untrained["RNN"][-1] < 1e-4 * found.untrained["LSTM"][-1]
    assert found.states["forget gate"].shape == (8, 100)


@pytest.mark.parametrize("name", ["convolution", "printed-digits"])
def test_digits_drawn_at_any_size_and_place_are_recognised(name):
    run = trained(run := shipped(name), run.experiment.training.epochs)
    for size, corner in (((300, 180), 20), ((40, 30), 250)):
        x = np.array(
            [
                drawn_example(run.dataset, [np.array(s) * size + corner for s in strokes])
                for strokes in DIGITS
            ]
        )
        assert np.sum(outputs(run.network(), x).argmax(axis=1) == np.arange(10)) >= 9


@pytest.mark.parametrize("is_black_on_white", [False, True])
def test_image_files_are_brought_to_the_tones_of_the_training_pixels(tmp_path, is_black_on_white):
    run = trained(shipped("convolution"), 10)
    rows = run.dataset.rows(VALIDATION)[:20]
    for number, image in enumerate(run.dataset.inputs.decode(run.dataset.x[rows])):
        tones = (image[0] * 255 / 16).round().clip(0, 255).astype(np.uint8)
        Image.fromarray(~tones if is_black_on_white else tones).save(tmp_path / f"{number:02}.png")
    found = predict_file(run.model(), tmp_path).prediction
    expected = run.setup.head.answers(outputs(run.network(), run.dataset.x[rows]))
    assert found.answers == pytest.approx(expected, abs=0.02)
    assert any("Swapped" in notice for notice in found.notices) == is_black_on_white


def test_saliency_is_the_gradient_and_the_attack_flips_within_its_budget():
    run = trained(
        start(data={"builtin": "digits"}, layers=[{"kind": "conv", "activation": "tanh"}]), 5
    )
    network, x = run.network(), run.dataset.x[0]
    found, (low, high) = attack(network, run.setup.objective, x), encoded_range(run.dataset)
    second, first = outputs(network, x[None])[0].argsort()[-2:]
    nudges = 0.01 * np.eye(64, dtype=np.float32)
    slopes = (outputs(network, x + nudges) - outputs(network, x - nudges)) / 0.02
    assert found.saliency == pytest.approx(slopes[:, first] - slopes[:, second], abs=2e-3)
    assert (np.abs(found.changed - x) <= BUDGETS[:, None] * (high - low) + 1e-6).all()
    assert outputs(network, found.changed)[found.first_flip].argmax() != first


@pytest.mark.long
def test_alvinn_stays_on_the_road_once_it_has_learnt():
    run, crashes = shipped("alvinn"), []
    assert [shape[0] for shape in run.setup.architecture.shapes[1:]] == [4, 30]
    for each in (run, trained(run, run.experiment.training.epochs)):
        drive = Drive(run.setup)
        drive.load(each.state.weights)
        while drive.distance < 600:
            drive.advance()
        crashes.append(len(drive.crashed_at))
    assert crashes[0] > 10
    assert crashes[1] == 0


@pytest.mark.parametrize("builtin", ["digits", "iris"])
def test_an_encoder_is_kept_with_its_weights_and_its_split(builtin, tmp_path):
    run = start(
        data={"builtin": builtin, "task": "reconstruction"},
        layers=[dense(9), dense(2, "linear"), dense(9)],
    )
    save_run(trained(run, 20), tmp_path / "run.nnp")
    run = read_run(tmp_path / "run.nnp")
    space = code_space(run.setup, network := run.showing("last").network())
    assert space.decode(space.points[0]) == pytest.approx(
        outputs(network, run.dataset.x[space.rows[:1]])[0], abs=1e-5
    )
    kept = apply_edit(
        run, editing.keep_encoder(run.experiment, 2, run.dataset.problem.targets[0], None)
    )
    assert np.array_equal(kept.state.weights[1]["weight"], run.state.weights[1]["weight"])
    assert np.array_equal(kept.dataset.parts, run.dataset.parts)
    assert np.array_equal(start(data={"builtin": builtin}).dataset.parts, run.dataset.parts)
    assert trained(kept, 30).final_scores()["test"]["accuracy"] > 0.6


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A small stand-in for Fashion-MNIST, on a server on loopback."""
    folder = tmp_path / "served/fashion_mnist"
    folder.mkdir(parents=True)
    contents = [
        gzip.compress(idx_bytes(each))
        for each in (PIXELS[:24], LABELS[:24], PIXELS[24:], LABELS[24:])
    ]
    for name, content in zip(FILES, contents, strict=True):
        write(folder, content, name)
    files = tuple((len(each), hashlib.sha256(each).hexdigest()) for each in contents)
    with HTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder.parent)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("PLAYGROUND_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("PLAYGROUND_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield replace(DOWNLOADS["fashion_mnist"], files=files), folder, server
        server.shutdown()


def test_a_download_happens_only_on_request_and_can_be_cancelled(served):
    download, shares = served[0], []
    with pytest.raises(NotDownloaded, match="playground download fashion_mnist"):
        start(data={"builtin": "fashion_mnist"})

    def cancel_late(done):
        if done > 0.85:
            raise Cancelled

    with pytest.raises(Cancelled):
        download.fetch(cancel_late)
    assert sorted(path.name for path in download.folder.iterdir()) == sorted(FILES[:2])
    download.fetch(shares.append)
    assert shares[0] > 0.7
    assert shares[-1] == 1
    dataset = start(data={"builtin": "fashion_mnist"}).dataset
    assert (len(dataset.rows(TEST)), dataset.targets.classes) == (
        6,
        ("T-shirt", "pullover", "trouser"),
    )


def test_a_wrong_file_or_no_server_gets_a_plain_message(served):
    download, folder, server = served
    write(folder, b"<html>Please sign in</html>", FILES[0])
    with pytest.raises(InputError, match="right checksum"):
        download.fetch(no_progress)
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match="Are you offline"):
        download.fetch(no_progress)
    assert not download.folder.exists()


def test_a_certificate_that_is_not_trusted_is_not_called_being_offline(served, monkeypatch):
    def distrust(*_, **__):
        raise URLError(ssl.SSLCertVerificationError("certificate verify failed"))

    monkeypatch.setattr("urllib.request.urlopen", distrust)
    with pytest.raises(InputError, match="does not trust the server's certificate") as caught:
        served[0].fetch(no_progress)
    assert "offline" not in str(caught.value)
