import random
from datetime import timedelta

import numpy as np
import pytest

from core.exchange.tables.assess import assess_table
from core.exchange.tables.read import read_table
from core.screening.identity import Register
from core.screening.people import number_people, read_details
from core.triage.models import built_in
from tests.laboratory import woman, write_rows
from tests.stores import TODAY

NAMES = ("Ana Silva", "SILVA, Ana", "Mrs Ana Silva", "Bia Costa", "น้ำผึ้ง ปิ่นแก้ว")
PHONES = ("0812345678", "+66 81 234 5678", "0812345678 / 0899999999", "0899999999", "", "n/a", "0000000000", "123")
CHOICES = {
    "phone": PHONES,
    "address": ("Ban Na", "ban na", "Ban Mai", "", "-"),
    "age": (50, 51, 53, 60, ""),
    "birth_date": ("1970-05-01", "1971-05-01", ""),
    "sex": ("F", "F", "F", "M"),
}


def families(chance, columns):
    """Each is a few rows of namesakes, of which some repeat the first exactly. No hospital number is repeated."""
    rows = []
    for family in range(150):
        surname = "".join(chr(ord("a") + int(digit)) for digit in str(family))
        first = {name: chance.choice(CHOICES[name]) for name in columns} | {"name": chance.choice(NAMES)}
        for _row in range(chance.randint(1, 4)):
            cells = dict(first)
            if chance.random() < 0.4:
                changed = chance.choice([*columns, "name"])
                cells[changed] = chance.choice(CHOICES.get(changed, NAMES))
            cells["name"] += f" {surname}"
            number = f"H{len(rows)}" if chance.random() < 0.3 else ""
            rows.append(woman(number, **{"age": ""} | cells, sampled_on=TODAY - timedelta(chance.randrange(900))))
    chance.shuffle(rows)
    return rows


def one_by_one(details):
    people, register = {}, Register()
    for row in sorted(range(len(details.numbers)), key=lambda row: not details.numbers[row]):
        identity = details.identity(row)
        found = register.find(identity)
        people[row] = row if found is None else found
        if found is None or identity.number:
            register.add(identity, people[row])
    return [people[row] for row in sorted(people)]


@pytest.mark.parametrize(
    "columns",
    [("age",), ("phone", "age", "sex"), ("address", "age"), ("birth_date", "sex"), ("phone", "address", "birth_date")],
)
@pytest.mark.parametrize("seed", range(3))
def test_settling_rows_together_finds_the_same_women_as_comparing_each(tmp_path, columns, seed):
    table = read_table(write_rows(tmp_path / "laboratory.csv", families(random.Random(seed), columns)))
    details = read_details(assess_table(table, built_in(), TODAY))
    person, _shared = number_people(details, np.ones(len(table), bool))
    assert person.tolist() == one_by_one(details)
