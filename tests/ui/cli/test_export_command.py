import json
import random

import pytest

from core.records.saving import save_many
from tests.benchmarks.clinics import synthetic_entries
from tests.followups import record_imaging
from tests.stores import PASSWORD, new_store, refer


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("MAMMOQUEUE_PASSWORD", PASSWORD)
    with new_store(tmp_path / "data", today=None) as made:
        yield made


@pytest.mark.parametrize(
    ("words", "start"),
    [
        (("-o", "out.xlsx"), b"PK"),
        (("-o", "out.json"), b'{"resourceType"'),
        (("--format", "xlsx", "-o", "out"), b"PK"),
        (("--format", "csv", "--table", "list", "-o", "out"), b"\xef\xbb\xbfrank,referral,id,name"),
    ],
)
def test_the_format_is_the_one_asked_for_or_else_that_of_the_name(cli, store, tmp_path, words, start):
    refer(store)
    ran = cli("export", *words[:-1], file := tmp_path / words[-1])
    assert (ran.code, ran.out, ran.err) == (0, "", f"Referrals written to {file}: 1.\n")
    assert file.read_bytes().startswith(start)


def test_evaluate_and_train_read_the_research_table(cli, store, tmp_path):
    chance, entries = random.Random(1), synthetic_entries(500, store.models(), store.today())
    for entry, saved in zip(entries, save_many(store, entries), strict=True):
        level = entry.decision.tier.level if chance.random() < 0.8 else chance.randrange(3)
        record_imaging(store, saved.number, "235"[level], "Reader", store.today())
    file = tmp_path / "research.csv"
    assert cli("export", "--table", "research", "-o", file).code == 0
    evaluated = cli("evaluate", file, "--triage", "--reference", "reference_birads", "--json")
    assert evaluated.code == 0, evaluated.err
    assert "500" in evaluated.out
    trained = cli("train", "ultrasound", file, "--outcome", "reference_birads", "-o", tmp_path / "model", "--json")
    assert trained.code == 0, trained.err
    assert json.loads(trained.out)["test"]["auc"]["value"] > 0.6


def test_exact_values_are_an_explicit_choice_that_is_called_confidential(cli, store, tmp_path):
    refer(store, age=57)
    file = tmp_path / "research.csv"
    assert "group of at least 10" in cli("export", "--table", "research", "-o", file).err
    assert ",57," not in file.read_text(encoding="utf-8")
    assert "Confidential" in cli("export", "--table", "research-confidential", "-o", file).err
    assert ",57," in file.read_text(encoding="utf-8")
