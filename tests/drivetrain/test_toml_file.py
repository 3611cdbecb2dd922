import pytest

from gearfmu.drivetrain.toml_file import read_toml
from gearfmu.errors import InputError
from support.drivetrains import hoist_text, written


def refusal(path):
    with pytest.raises(InputError) as caught:
        read_toml(path)
    assert str(path) in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_byte_order_mark_and_other_line_ends_change_nothing(tmp_path, line_end):
    saved = ("\ufeff" + hoist_text().replace("\n", line_end).rstrip()).encode()
    assert read_toml(written(tmp_path, saved)) == read_toml(written(tmp_path, hoist_text(), "clean.toml"))


@pytest.mark.parametrize(("encoding", "line"), [("utf-16", 1), ("cp1251", 2)])
def test_another_encoding_is_named_as_the_cause(tmp_path, encoding, line):
    assert f"line {line}: this is not UTF-8" in refusal(written(tmp_path, '\nname = "Лебёдка"'.encode(encoding)))


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("inertia = 0,5", "decimal point and no commas"),
        ("inertia = .5", "digit on each side"),
        ("inertia = 2.", "digit on each side"),
        ("diameter = 40 mm", "Put a unit or a formula in quotes"),
        ("ratio = 71/37", "Put a unit or a formula in quotes"),
        ("ratio = −2", "plain minus"),
        ("stribeck = True", "lower case"),
        ("shaft = motor", "in quotes"),
        ("shaft = “motor”", "straight quotes"),
        ("ratio =\u00a02", "no-break"),
        ('type = "C:\\gears\\mine.py:Mine"', "with /"),
        ("[blocks.вал]", "Quote a key"),
        ("[blocks.main gear]", "Quote a key"),
        ("```toml", "Markdown fence"),
        ("// a note", "comment with #"),
        ('name = "Twice"', "once"),
    ],
)
@pytest.mark.parametrize("rest", ["", "\nlast = 1\n"])
def test_a_line_as_people_type_it_is_shown_with_its_remedy(tmp_path, line, remedy, rest):
    message = refusal(written(tmp_path, f'name = "Hoist"\n{line}{rest}'))
    assert f"line 2: {line!r}" in message
    assert remedy in message


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#" * 4_000_001, "larger than the limit of 4,000,000 bytes"),
        ("a = " + "[" * 100_000, "deeper than the limit of 16"),
        ("a = " + "{b = " * 100_000, "deeper than the limit of 16"),
        ("a" + ".a" * 100_000 + " = 1", "deeper than the limit of 16"),
        ("[a" + '."a"' * 100_000 + "]", "deeper than the limit of 16"),
        ("a = " + "9" * 5000, "not valid TOML"),
        ('a = "' + '\\"' * 100_000, "not valid TOML"),
    ],
    ids=lambda text: text[:12],
)
def test_input_past_a_limit(tmp_path, text, expected):
    assert expected in refusal(written(tmp_path, text))


def test_dots_and_brackets_in_text_and_numbers_are_no_nesting(tmp_path):
    noise = "[." * 40
    lines = [f"# {noise}", f'a = "\\"{noise}"', f"b = '{noise}'", f'c = """\n"{noise}"""', f"d = '''\n'{noise}'''"]
    text = "\n".join([*lines, f"e = {[0.5] * 40}"])
    quoted = {"a": f'"{noise}', "b": noise, "c": f'"{noise}', "d": f"'{noise}"}
    assert read_toml(written(tmp_path, text)) == quoted | {"e": [0.5] * 40}


def test_a_missing_file_and_a_folder(tmp_path):
    assert "Cannot read" in refusal(tmp_path / "none.toml")
    assert "Cannot read" in refusal(tmp_path)
