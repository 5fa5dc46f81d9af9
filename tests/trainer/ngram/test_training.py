import random
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
import zstandard

import runtime
from trainer.cli import main
from trainer.ngram import counting


def test_the_file_is_the_same_however_the_input_is_divided(train_ngram, prose, monkeypatch):
    text = prose(9000) + bytes(2000) + b"ab\0" * 400
    digest = train_ngram(text, budget=12_000).digest
    assert train_ngram(text[:1234], text[1234:], budget=12_000).digest == digest
    monkeypatch.setattr(counting, "FAN_IN", 3)
    monkeypatch.setattr(counting, "BUFFER_BYTES", 640)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert train_ngram(text, shard_bytes=701, executor=pool, budget=12_000).digest == digest


def test_every_budget_is_met_and_more_room_predicts_better(train_ngram, prose):
    text, costs = prose(50_000), []
    for budget in (5000, 12_000, 40_000):
        model = train_ngram(text, budget=budget)
        assert budget / 2 < model.size <= budget
        costs.append(model.bits_per_byte(prose(5000, seed=1)))
    assert costs == sorted(costs, reverse=True)


def test_noise_meets_its_budget(train_ngram):
    assert train_ngram(random.Random(0).randbytes(30_000), budget=6000).size <= 6000


def test_fitting_beats_the_fixed_concentration(train_ngram, prose):
    fitted, fixed = (train_ngram(prose(40_000), concentration=value) for value in (None, 5.0))
    assert fitted.bits_per_byte(prose(5000, seed=1)) < 0.9 * fixed.bits_per_byte(prose(5000, seed=1))


def test_large_counts_keep_their_ratio(train_ngram):
    model = train_ngram("a long context: x\n" * 3000 + "a long context: y\n" * 1000, concentration=0.1)
    probabilities = model.next_probabilities("a long context: ")
    assert probabilities[ord("x")] / probabilities[ord("y")] == pytest.approx(3, rel=0.07)


@pytest.mark.parametrize("text", ["a", "ab", "\n\n\n", "a" * 1000])
def test_the_smallest_texts_train(train_ngram, text):
    assert train_ngram(text).bits_per_byte(text) < 8


def test_zstandard_files_read_as_their_text(train_ngram, prose):
    text = prose(6000)
    frames = zstandard.compress(text[:4000]) + zstandard.compress(text[4000:])
    assert train_ngram(frames, suffix=".zst").digest == train_ngram(text).digest
    for damaged in (frames[:-5], text, b""):
        with pytest.raises(runtime.InputError, match="cannot read"):
            train_ngram(damaged, suffix=".zst")


@pytest.mark.parametrize(
    ("text", "settings"), [("", {}), ("a", {"budget": 10}), ("a", {"budget": 16_000_001})]
)
def test_impossible_jobs_are_refused(train_ngram, text, settings):
    with pytest.raises(runtime.InputError):
        train_ngram(text, **settings)


def test_the_command_signs_a_model_and_reports_on_a_test_set(run, prose, tmp_path):
    (tmp_path / "train.txt").write_bytes(prose(8000))
    (tmp_path / "test.txt").write_bytes(prose(2000, seed=1))
    run("riido-train", "keygen")
    result = run(
        "riido-train", "ngram", "train.txt", "-o", "m.riido", "--final", "--test", "test.txt", cwd=tmp_path
    )
    assert result.returncode == 0, result.stderr
    assert f"{runtime.load(tmp_path / 'm.riido').bits_per_byte(prose(2000, seed=1)):.3f}" in result.stdout


@pytest.mark.parametrize(("floor", "is_said"), [("1", True), ("2", False)])
def test_a_model_of_single_people_s_queries_says_so(tmp_path, floor, is_said):
    (tmp_path / "log.txt").write_text("".join(f"search number {n % 40}\n" for n in range(200)))
    assert main(["keygen"]) == 0
    flags = ["--log", "--no-users", "--min-count", floor, "-o", str(tmp_path / "log.riido")]
    assert main(["ngram", str(tmp_path / "log.txt"), *flags, "--jobs", "1"]) == 0
    assert ("single people" in (tmp_path / "log.report.html").read_text()) == is_said
