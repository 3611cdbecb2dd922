"""Parts of a law that a model has only if it is built with them, so that they cost other models nothing."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, TypeVar

from gearfmu.language import Block, Flag, LossyBlock
from gearfmu.language.block import OWN_FMU
from gearfmu.language.declarations import Declaration, Setting

Marked = TypeVar("Marked", bound=Setting[Any])


@dataclass(frozen=True)
class Option:
    """It is built in if one of its `keys` is given, if `friction_model` is one of `models`, or if it is `standard`.

    Each key that it `needs` must be given too, or be a flag that is true. A block's own FMU has it unasked, for the
    importer to set, if those flags allow and it is not `on_request`.
    """

    keys: tuple[str, ...]
    needs: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    standard: bool = False
    on_request: bool = False

    def named(self, key: Callable[[str], str], words: Mapping[str, object]) -> "Option":
        """Under a mesh's names, with only those of the `words` that the mesh has."""
        keys, needs = (tuple(key(word) for word in group if word in words) for group in (self.keys, self.needs))
        return replace(self, keys=keys, needs=needs)


class BlockWithOptions(LossyBlock):
    """A subclass that takes one of an option's names for itself keeps it, and does not have that option."""

    _offered: ClassVar[Mapping[Option, Mapping[str, Declaration[Any]]]] = {}

    def __init_subclass__(cls) -> None:
        ours = {key: declaration for declared in cls._offered.values() for key, declaration in declared.items()}
        taken = {key for key, declaration in ours.items() if getattr(cls, key) is not declaration}
        while option := next((o for o in cls._offered if not taken.isdisjoint(o.keys + o.needs)), None):
            cls._offered = {other: declared for other, declared in cls._offered.items() if other != option}
            for key in (key for key in option.keys if getattr(cls, key) is ours[key]):
                setattr(cls, key, None)
            taken.update(option.keys)
            if option.standard and len(option.needs) == 1:  # That flag would switch nothing on
                taken.update(option.needs)

    @classmethod
    def left_out(cls, given: Mapping[str, object]) -> Mapping[str, str]:
        reasons = ((option, _objection(cls, option, given)) for option in cls._offered)
        return {key: reason for option, reason in reasons if reason for key in option.keys}


def offer(block: type[BlockWithOptions], option: Option, declared: Mapping[str, Declaration[Any]]) -> None:
    """Give a class an option's declarations. They replace those of an inherited option, but no others."""
    inherited = {key: one for others in block._offered.values() for key, one in others.items()}
    for key, declaration in declared.items():
        declaration.name = key
        if getattr(block, key, None) is None or getattr(block, key) is inherited.get(key):
            setattr(block, key, declaration)
    kept = {other: rest for other, rest in block._offered.items() if declared.keys().isdisjoint(other.keys)}
    block._offered = kept | {option: declared}


def absent_options(block: type[Block], left_out: Container[str]) -> list[str]:
    """The keys of the options that a build does not have."""
    options = block._offered if issubclass(block, BlockWithOptions) else {}
    return [key for option in options for key in option.keys if key in left_out]


def is_built(block: BlockWithOptions, key: str) -> bool:
    """Whether the option that has this key is built in."""
    return key not in block.record.left_out and any(key in option.keys for option in block._offered)


def _objection(block: type[BlockWithOptions], option: Option, given: Mapping[str, object]) -> str:
    is_unasked = OWN_FMU in given and not option.on_request and given.keys().isdisjoint(option.keys)
    for key in option.needs:
        if isinstance(flag := getattr(block, key), Flag) and not given.get(key, flag.default):
            return f"it serves only {key} = true"
        if not isinstance(flag, Flag) and key not in given and not is_unasked:
            return f"it serves only with {key}, which is not given"
    if option.standard or is_unasked or not given.keys().isdisjoint(option.keys):
        return ""
    if not option.models:
        return "it is not given"
    model = given.get("friction_model", block.friction_model.default)  # type: ignore[attr-defined]
    return "" if model in option.models else f'it serves only friction_model = "{option.models[0]}"'


def alternative(setting: Marked, choice: str, *serves: str | bool, required_with: str = "") -> Marked:
    """A setting that only some choices use. It may be given beside another, as long as the choice is given too."""
    setting.needs, setting.serves, setting.is_alternative, setting.required_with = choice, serves, True, required_with
    return setting
