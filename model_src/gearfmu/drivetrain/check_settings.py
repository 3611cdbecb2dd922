"""A block's settings that must be given, or given together, so that no default stands in unseen."""

from collections.abc import Container, Iterable
from typing import Any

from gearfmu.blocks import CATALOGUE
from gearfmu.drivetrain.check_values import spelled
from gearfmu.drivetrain.draft import Draft, DraftPart, settings_of
from gearfmu.language import Choice, Flag, Map, Table
from gearfmu.language.declarations import Setting


def check_settings(draft: Draft, part: DraftPart) -> None:
    left_out = part.left_out()
    if not draft.bare:
        _check_required(draft, part, left_out)
    for key, reason in left_out.items():
        variable = draft.variable(part, key)
        if key in part.values.keys() - part.axes_read or variable in draft.starts or variable in draft.formulas:
            draft.fault(draft.place(part.name), f"{key} would be ignored, as {reason}. Leave it out.")
    for key, setting in settings_of(part.block).items():
        if key in left_out:
            continue
        if setting.serves and not setting.is_alternative:
            _check_served(draft, part, setting)
        elif setting.needs and key in part.values:
            _check_used(draft, part, setting, getattr(part.block, setting.needs))
        if (
            isinstance(setting, Table)
            and setting.over
            and key in part.values
            and not part.refused & {key, setting.over}
        ):
            _check_lengths(draft, part, key, setting.over)
        if isinstance(setting, Map) and not part.refused & {key, setting.over, setting.across}:
            _check_shape(draft, part, setting)


def _check_required(draft: Draft, part: DraftPart, left_out: Container[str]) -> None:
    used = (s for key, s in settings_of(part.block).items() if key not in left_out and part.serves(s))
    missing = [s for s in used if (s.required or part.gives(s.required_with)) and not part.gives(s.name)]
    if not missing:
        return
    wanted = ", ".join(
        f"{setting.name} ({setting.unit})".removesuffix(" (1)").removesuffix(" ()") for setting in missing
    )
    name = part.block.__name__
    reason = (
        f"The defaults would mislead in a drivetrain: docs/blocks/{name}.md says how to choose them."
        if part.block in CATALOGUE.values()
        else f"{name} has no default that suits a drivetrain."
    )
    draft.fault(draft.place(part.name), f"give {wanted}. {reason} Add, with your own values:{_lines(missing)}")


def _check_served(draft: Draft, part: DraftPart, setting: Setting[Any]) -> None:
    if setting.name in part.values and setting.needs not in part.refused and not part.serves(setting):
        choices = f"{setting.needs} = {' or '.join(map(spelled, setting.serves))}"
        remedy = "Set that, or leave it out"
        draft.fault(draft.place(part.name), f"{setting.name} would be ignored, as it serves only {choices}. {remedy}.")


def _check_used(draft: Draft, part: DraftPart, setting: Setting[Any], needed: Setting[Any]) -> None:
    """`setting` is given. Refuse it if what it needs is not, or would take a default in its place."""
    place, key = draft.place(part.name), setting.name
    tables = [other for other in settings_of(part.block).values() if isinstance(other, Table) and other.over == key]
    if any(part.gives(table.name) and not table.needs for table in tables):
        return
    users: list[Setting[Any]] = [t for t in tables if t.needs] or [setting]  # An axis is used if any of its tables is
    if not part.gives(needed.name) and needed.default not in setting.serves:
        choices = _choices_that_use(users, needed)
        remedy = f"Set {needed.name} = {' or '.join(map(spelled, choices))}" if choices else "Set that too"
        draft.fault(place, f"{key} is given with no {needed.name}, so it would be ignored. {remedy}.")
        return
    choice = str(part.values.get(needed.name))
    rivals = [getattr(part.block, user.instead[choice]) for user in users if choice in user.instead]
    if all(rivals) and len(rivals) == len(users) and not any(part.gives(other.name) for other in (*rivals, *tables)):
        remedies = [f"set {needed.name} = {spelled(choice)}, " for choice in _choices_that_use(users, needed)[:1]]
        axes = dict.fromkeys(rival.over for rival in rivals if isinstance(rival, Table) and rival.over)
        wanted = [getattr(part.block, axis) for axis in axes if not part.gives(axis)] + rivals
        draft.fault(
            place,
            f"{key} would be ignored, as {needed.name} = {spelled(choice)} takes the default of {rivals[0].name}. "
            f"Either {''.join(remedies) or 'leave it out, '}or add, with your own values:{_lines(wanted)}",
        )


def _choices_that_use(users: list[Setting[Any]], needed: Setting[Any]) -> list[object]:
    if users[0].serves:
        return [users[0].serves[0]]
    if isinstance(needed, Flag):
        return [not needed.default]
    choices = needed.choices if isinstance(needed, Choice) else ()
    return [c for c in choices if c != needed.default and any(c not in user.instead for user in users)]


def _lines(settings: Iterable[Setting[Any]]) -> str:
    """Lines for a block's table, which hold the defaults."""
    return "".join(
        f"\n    {setting.name} = {spelled(setting.default)}  # {setting.description}"
        + f", in {setting.unit}" * (setting.unit not in ("", "1"))
        for setting in settings
    )


def _check_lengths(draft: Draft, part: DraftPart, *keys: str) -> None:
    tables = {key: part.values.get(key, getattr(part.block, key).default) for key in keys}
    lengths = {key: len(table) for key, table in tables.items() if isinstance(table, tuple)}
    if len(set(lengths.values())) > 1:
        counts = " and ".join(
            f"{key} has {n}{'' if key in part.values else ' by default'}" for key, n in lengths.items()
        )
        draft.fault(draft.place(part.name), f"{' and '.join(keys)} must be of the same length, but {counts}.")


def _check_shape(draft: Draft, part: DraftPart, declared: Map) -> None:
    keys = filter(None, (declared.name, declared.over, declared.across))
    if not draft.bare and any(getattr(part.block, key).required and not part.gives(key) for key in keys):
        return  # It is reported as missing
    rows: Any = part.values.get(declared.name, declared.default)
    columns = len(rows[0]) if isinstance(rows[0], tuple) else 1
    for axis, kind, count in ((declared.over, "row", len(rows)), (declared.across, "column", columns)):
        points: Any = part.values.get(axis, getattr(part.block, axis).default) if axis else rows
        if len(points) != count:
            draft.fault(
                draft.place(part.name),
                f"{declared.name} must have a {kind} for each entry of {axis}, but it has {count} and {axis} has "
                f"{len(points)}{'' if axis in part.values else ' by default'}.",
            )
