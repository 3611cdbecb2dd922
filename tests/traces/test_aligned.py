"""Columns aligned with spaces, with spaces in their names and texts too, are read rightly or refused."""

import random

import pytest

from gearfmu.errors import InputError

TEXTS = (["warm up", "run"], ["Gang 1", "Gang 2"], ["ok", "Stufe 2", ""], ["1 Gang", "N"], ["run, hot", "run"], ["ok"])


def aligned(columns, gap, justify):
    cells = [[justify(cell, max(map(len, column))) for cell in column] for column in columns]
    return "".join((" " * gap).join(row).rstrip() + "\n" for row in zip(*cells, strict=True))


def test_no_value_lands_in_another_column_and_no_row_is_lost(read):
    chance, right = random.Random(1), 0
    for _ in range(300):
        wanted = {name: chance.choices([1.5, 20.25, -3.5, 7], k=3) for name in ("motor.torque", "motor.speed")}
        wanted["time"] = [0, 0.5, 1]
        columns = [[name, *(f"{v:g}".replace(".", ",") for v in wanted[name])] for name in reversed(wanted)]
        for heading in chance.sample(["state", "Test state", "Mode, set", "Comment"], chance.choice([1, 2])):
            columns.insert(chance.randrange(4), [heading, *chance.choices(chance.choice(TEXTS), k=3)])
        text = aligned(columns, chance.choice([1, 2, 3]), chance.choice([str.ljust, str.rjust]))
        try:
            trace = read(text, ignore=True)
        except InputError:
            continue
        assert {name: (trace.time if name == "time" else trace[name]).tolist() for name in wanted} == wanted, text
        right += 1
    assert right > 20


def test_a_space_in_a_name_and_one_in_a_text_do_not_cancel_out(read):
    text = "time state  motor.torque Bath heat motor.speed\n0,00 Gang 1 7,00         20,5      3,00\n"
    with pytest.raises(InputError, match=r"line 2, column 3 \(motor.torque\): .* '1', which stands below another"):
        read(text, ignore=True)


@pytest.mark.parametrize(
    "text", ["time  state  oil\n0  on  300\n1  off  310\n", "time   state oil\n0 on  300\n1 off 310\n"]
)
def test_columns_that_are_not_aligned_go_by_their_count(read, text):
    assert read(text, ignore=True)["oil"].tolist() == [300, 310]


def test_a_quoted_text_in_the_first_row_may_have_two_lines(read):
    assert read('time,state,oil\n0,"warm\nup",300\n1,run,310\n', ignore=True)["oil"].tolist() == [300, 310]
