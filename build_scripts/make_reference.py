"""Writes what derives from the blocks' declarations: the pages in docs/blocks/, and the JSON Schema."""

import argparse
import inspect
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from gearfmu import files
from gearfmu.blocks import CATALOGUE, by_kind
from gearfmu.blocks.laws import Gear
from gearfmu.blocks.laws.options import absent_options
from gearfmu.drivetrain import schema
from gearfmu.drivetrain.check_values import spelled
from gearfmu.drivetrain.draft import always_required, ports_of, settings_of
from gearfmu.drivetrain.listing import input_text, returned, rule_text, unit_text
from gearfmu.drivetrain.netlist import left_out
from gearfmu.drivetrain.reading import summary
from gearfmu.language import Block, Input, Output

ROOT = Path(__file__).resolve().parents[1]
PAGES = ROOT / "docs" / "blocks"

OPENING = "<!-- build_scripts/make_reference.py writes this page, and keeps only the text from here ... -->"
CLOSING = "<!-- ... to here. -->"


def derived_texts() -> dict[Path, str]:
    """Each file, and what it must hold."""
    pages = {PAGES / f"{name}.md": block_page(block) for name, block in CATALOGUE.items()}
    return pages | {PAGES / "README.md": _index(), schema.SHIPPED: schema.schema_text()}


def block_page(block: type[Block]) -> str:
    name = block.__name__
    source = Path(os.path.relpath(inspect.getfile(block), PAGES)).as_posix()
    plot = f"![Inputs and outputs of {name} in one of its validation cases](plots/{name}.png)"
    return _paragraphs(
        f"# {name}",
        summary(block),
        plot if (PAGES / "plots" / f"{name}.png").exists() else "",
        _kept(PAGES / f"{name}.md"),
        *_tables(block),
        f"[Source]({source}) | [Signs](../signs.md) | [All blocks](README.md)",
    )


def _index() -> str:
    sections = []
    for title, blocks in by_kind().items():
        rows = [(f"[{name}]({name}.md)", _code(ports_of(block)), summary(block)) for name, block in blocks.items()]
        sections += [f"## {title}", _table(("Block", "Ports", "What it is"), rows)]
    return _paragraphs("# Blocks", *sections, _kept(PAGES / "README.md"))


def _kept(page: Path) -> str:
    """The part of a page that is written by hand. It may be empty."""
    old = page.read_text("utf-8") if page.exists() else ""
    prose = old.partition(OPENING)[2].partition(CLOSING)[0]
    return _paragraphs(OPENING, prose.strip(), CLOSING).rstrip()


def _tables(block: type[Block]) -> Iterator[str]:
    options = absent_options(block, left_out(block, {}))
    ports = [
        (
            f"`{name}`",
            port.domain.name + ", optional" * port.optional,
            port.description,
            _code([f"{name}.{port.given}"]) if port.given else "",
            _code(f"{name}.{quantity}" for quantity in returned(port.domain, port.given)) if port.given else "",
        )
        for name, port in ports_of(block).items()
    ]
    parameters = [
        (
            f"`{name}`",
            "none" if setting.optional else f"`{setting.follows or spelled(setting.default)}`",
            unit_text(setting),
            rule_text(setting),
            setting.description
            + ". A drivetrain file must give it" * setting.required
            + " where it is used" * (setting.required and name not in always_required(block))
            + f". Give it only with `{setting.needs}`" * bool(setting.needs)
            + f" at {' or '.join(str(choice).lower() for choice in setting.serves)}" * bool(setting.serves),
        )
        for name, setting in settings_of(block).items()
        if name not in options
    ]
    inputs = [(f"`{name}`", signal.unit, input_text(signal)) for name, signal in block.declared(Input).items()]
    outputs = [(f"`{name}`", unit_text(signal), signal.description) for name, signal in block.declared(Output).items()]
    inputs, outputs = ([row for row in rows if row[0].strip("`") not in options] for rows in (inputs, outputs))
    for title, header, rows in (
        ("Ports", ("Port", "Kind", "Meaning", "Its own FMU takes", "and gives"), ports),
        ("Inputs", ("Input", "Unit", "Meaning"), inputs),
        ("Parameters", ("Parameter", "Default", "Unit", "Rule", "Meaning"), parameters),
        ("Outputs", ("Output", "Unit", "Meaning"), outputs),
    ):
        if rows:
            yield f"## {title}\n\n{_table(header, rows)}"
    if options:
        yield f"## Options\n\n{_options(block, options)}"


def _options(block: type[Block], keys: Sequence[str]) -> str:
    if not issubclass(block, Gear):
        return f"It also has [these options](thread.md): {_code(keys)}."
    on_request = left_out(block, {}, bare=True)
    words: dict[bool, list[str]] = {False: [], True: []}
    for prefix in (mesh.key("") for mesh in block.meshes):
        for key in (key for key in keys if key.startswith(prefix)):
            words[key in on_request].append(key.removeprefix(prefix))
    standard, others = (_code(dict.fromkeys(group)) for group in words.values())
    prefixes = _code(mesh.key("") for mesh in block.meshes if mesh.name)
    named = f", each after one of {prefixes}" * bool(prefixes)
    return (
        f"Its own FMU also has [these options](mesh.md#options){named}: {standard}.\n\n"
        f"It has these only if it is built with them: {others}."
    )


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(re.sub(r'[|]', '&#124;', cell) for cell in line)} |" for line in lines)


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--plot", nargs="*", metavar="BLOCK", choices=list(CATALOGUE), help="also draw these blocks' plots, or all"
    )
    plotted = parser.parse_args().plot
    if plotted is not None:
        from block_plots import draw

        for name in plotted or CATALOGUE:
            draw(name, ROOT / "validation" / "blocks" / name, PAGES / "plots" / f"{name}.png")
    for path, text in derived_texts().items():
        files.write_text(path, text)


if __name__ == "__main__":
    main()
