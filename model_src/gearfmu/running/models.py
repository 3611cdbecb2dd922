"""From a MODEL and its settings to an archive, and the values to set in it. Like models share one build."""

import contextlib
import dataclasses
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gearfmu.drivetrain import AnyModel
from gearfmu.drivetrain.toml_file import flattened, read_toml
from gearfmu.errors import InputError
from gearfmu.export.recalling import Built, recalled
from gearfmu.running.archive import Fmu, unpack
from gearfmu.traces.values import unmistakable

if TYPE_CHECKING:
    from gearfmu.drivetrain.netlist import Drivetrain, Part, Value


def is_fmu(model: AnyModel) -> bool:
    """Whether it is built already, as an FMU or as a system of them."""
    return isinstance(model, str | Path) and str(model).lower().endswith((".fmu", ".ssp"))


class Model:
    """A checked MODEL. Its FMU must be run with `settings`, the values that are not built into it."""

    def __init__(
        self,
        model: AnyModel,
        settings: Mapping[str, object] | None = None,
        ports: Mapping[str, str] | None = None,
        base: Path | None = None,
    ) -> None:
        self.label = str(model)
        self.settings = dict(settings or {})
        self._path = Path(base or "", str(model))
        self._full: Drivetrain | None = None
        self._shared: Drivetrain | None = None
        if is_fmu(model):
            if ports:
                raise InputError(f"{model} is built already, so its ports cannot be changed.")
            if not self._path.is_file():
                raise InputError(f"Cannot read {self._path}: there is no such file.")
            return
        from gearfmu.assembly.checking import load_wired  # The catalogue, which another exporter's FMU does not need
        from gearfmu.drivetrain import load

        self._full = self._shared = load_wired(model, self.settings, ports or {}, base)
        if self.settings:
            self.settings = {}
            with contextlib.suppress(InputError):  # the settings may supply what the file lacks
                self._shared, self.settings = _split(self._full, load(model, {}, ports or {}, base))
        if ".py:" not in self.label and not self._path.is_file():
            self._path = Path(str(model))  # a block of the catalogue is the same from any folder

    @property
    def drivetrains(self) -> "list[Drivetrain]":
        """Of a model of ours: the one that like models share, then the one that has all the settings built in."""
        return [drivetrain for drivetrain in (self._shared, self._full) if drivetrain]

    def meter(self) -> None:
        """Have a model of ours show the power of each source."""
        if self._shared and self._full and not self._full.declared_only:
            self._shared, self._full = (dataclasses.replace(each, metered=True) for each in self.drivetrains)

    @property
    def key(self) -> str:
        """Equal for two models that can share an archive."""
        shared = self._shared and dataclasses.replace(self._shared, origin="")
        return f"{self._path.resolve()} {shared!r}"

    def shared_archive(self, target: str) -> Path | None:
        """The archive that serves every model with this key, if the model is sound without its settings."""
        if self._shared is None:
            return self._path
        from gearfmu.export.building import cached_archive

        try:
            return cached_archive(self._shared, target)
        except InputError:
            return None

    def archive(self, target: str) -> Path:
        archive = self.shared_archive(target)
        if archive is None:
            from gearfmu.export.building import cached_archive

            assert self._full is not None
            return cached_archive(self._full, target)
        return archive

    @contextlib.contextmanager
    def opened(self, target: str = "fmi2") -> Iterator[Fmu]:
        with unpacked(Built(self.archive(target), self.settings), self.label) as fmu:
            yield fmu


def built(
    model: AnyModel,
    settings: Mapping[str, object] | None,
    ports: Mapping[str, str] | None,
    target: str,
    metered: bool = False,
) -> Built:
    """The archive and the settings of that Model. If they were asked for before, the model need not even be read."""

    def make() -> Built:
        loaded = Model(model, settings, ports)
        if metered:
            loaded.meter()
        return Built(loaded.archive(target), loaded.settings)

    if is_fmu(model) or not isinstance(model, str | Path):
        return make()
    names = str(model), str(Path(model).absolute())  # The first may be a block's
    return recalled((*names, dict(settings or {}), dict(ports or {}), target, metered), make)


@contextlib.contextmanager
def unpacked(model: Built, label: str) -> Iterator[Fmu]:
    with scratch_folder() as folder:
        yield unpack(model.path, folder, label).shaped(model.settings)


@contextlib.contextmanager
def scratch_folder(within: str | None = None) -> Iterator[Path]:
    # Windows holds on to a library that an FMU left loaded.
    with tempfile.TemporaryDirectory(prefix="gearfmu-", dir=within, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def read_settings(path: str | Path) -> dict[str, object]:
    """The [set] table of a file, such as `fit` writes."""
    table = read_toml(Path(path)).get("set")
    if not isinstance(table, dict):
        raise InputError(f"{path} has no [set] table.")
    return flattened(table)


def _split(full: "Drivetrain", plain: "Drivetrain") -> tuple["Drivetrain", dict[str, object]]:
    """What of `full` must be built in, and the rest as settings. `plain` is the same model with no settings."""
    from gearfmu.drivetrain.settings import qualified, settables
    from gearfmu.drivetrain.unused import deciding_keys
    from gearfmu.language import Input

    changed = {name: value for name, value in full.starts.items() if plain.starts.get(name) != value}
    derived = {  # Nobody has set an input that only starts at a parameter's value, so a trace may still give it
        (qualified(full, part, key), part.values.get(str(signal.start)))
        for part in full.parts
        for key, signal in part.block.declared(Input).items()
    }
    built_in = {n: changed.pop(n) for n in list(changed) if not full.exposes(n) or (n, changed[n]) in derived}
    calculated = {name.partition("[")[0] for name in full.formulas}
    units = {variable.name: variable.unit for variable, _ in settables(full, lagged=True)} if changed else {}
    settings = {name: unmistakable(value, units[name]) for name, value in changed.items()}
    parts = []
    for part, plain_part in zip(full.parts, plain.parts, strict=True):
        values = dict(plain_part.values)
        for name in deciding_keys(plain, plain_part) & part.values.keys():
            values[name] = getattr(part.block, name).default  # Given, but alike for every value that is set
        for name, value in part.values.items():
            variable = qualified(full, part, name)
            if variable in calculated:
                continue
            if _adds_an_option(plain_part, name) and full.exposes(variable):
                values[name] = getattr(part.block, name).default  # One build serves a sweep or a fit of it
                settings[variable] = unmistakable(value, getattr(part.block, name).unit)
            elif variable in plain.formulas or not full.exposes(variable) or _shapes_the_model(plain_part, name, value):
                values[name] = value
            elif values.get(name) != value:
                settings[variable] = unmistakable(value, getattr(part.block, name).unit)
        parts.append(dataclasses.replace(part, values=dict(sorted(values.items()))))
    if full.coupling and plain.coupling:
        given = full.coupling.values.items()
        settings |= {str(end): value for end, value in given if plain.coupling.values.get(end) != value}
    return dataclasses.replace(
        full, coupling=plain.coupling, parts=tuple(parts), starts={**plain.starts, **built_in}
    ), settings


def _adds_an_option(plain: "Part", name: str) -> bool:
    """Whether it is a number of an option. In a block's own FMU too it must be given, as other keys may need it."""
    from gearfmu.language import Parameter

    declared = getattr(plain.block, name)
    is_optional = name in dataclasses.replace(plain, bare=False).left_out
    return is_optional and isinstance(declared, Parameter) and not declared.follows


def _shapes_the_model(plain: "Part", name: str, value: "Value") -> bool:
    """A table's length is built in. So is whether a speed or a temperature is given, as an initial one then binds."""
    declared = getattr(plain.block, name)
    changed = dataclasses.replace(plain, values={**plain.values, name: value})
    if name in plain.constants or name in plain.left_out or changed.left_out.keys() != plain.left_out.keys():
        return True
    if isinstance(value, tuple):
        return np.ndim(value) > 1 or np.shape(value) != np.shape(plain.values.get(name, declared.default))
    if declared.fixed:
        return True
    return name not in plain.values and getattr(declared, "unit", "") in ("rad/s", "m/s", "K")
