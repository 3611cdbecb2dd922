"""A thread's coefficient of sliding friction, by its sliding speed."""

from collections.abc import Mapping
from typing import Any

from gearfmu.blocks.laws.options import BlockWithOptions, Option, alternative, is_built, offer
from gearfmu.language import Choice, Map, Parameter, Symbol, Table, exp, interpolate_map, where

# Hard steel on phosphor bronze in oil: from 0.5 m/s the Mechanical Engineer's Data Handbook, and below it `agma`.
SLIDING_SPEEDS = (0, 0.01, 0.1, 0.5, 1, 2, 5, 10, 20)
STEEL_ON_BRONZE = (0.15, 0.11, 0.08, 0.06, 0.05, 0.035, 0.023, 0.017, 0.014)

AGMA_AT_REST = 0.15
FOOT_PER_MINUTE = 0.00508  # m/s
CREEP = 1e-6  # ft/min. The formula's slope is infinite at 0, so it starts from here, which changes it by 1e-5 at most

MODELS = Option(("friction_model",))
TABLE = Option(("friction_map", "sliding_speed_table", "temperature_table", "initial_temperature"), models=("table",))


def offer_sliding_friction(block: type[BlockWithOptions]) -> None:
    model = Choice(("constant", "table", "agma"), "Where the coefficient of sliding friction comes from")
    offer(block, MODELS, {"friction_model": model})
    table: dict[str, Any] = {
        "friction_map": Map(
            [[coefficient] for coefficient in STEEL_ON_BRONZE],
            "1",
            "Coefficient of sliding friction, by sliding speed and temperature",
            over="sliding_speed_table",
            across="temperature_table",
            at_least=0,
        ),
        "sliding_speed_table": Table(SLIDING_SPEEDS, "m/s", "The map's sliding speeds", at_least=0, rising=True),
        "temperature_table": Table((300,), "K", "The map's temperatures", above=0, rising=True),
        "initial_temperature": Parameter(300, "K", "The temperature while `thermal` is not joined", above=0),
    }
    offer(block, TABLE, {key: alternative(setting, "friction_model", "table") for key, setting in table.items()})


def overruled(block: type[BlockWithOptions], given: Mapping[str, object]) -> dict[str, str]:
    """The keys that `given` leaves no use for."""
    reasons = {}
    if TABLE in block._offered and "thermal" in given:
        reasons["initial_temperature"] = "the node at thermal has the temperature"
    if MODELS in block._offered and given.get("friction_model", "constant") != "constant":
        reasons |= {} if "coulomb_friction" in given else {"coulomb_friction": "friction_model is not constant"}
    return reasons


def sliding_friction(gear: Any, speed: Symbol, constant: Symbol, static: Symbol) -> Symbol:
    """The coefficient at a sliding speed that is not negative. The static one may not be below it at rest."""
    if not is_built(gear, "friction_model"):
        gear.require(static >= constant, static, "at least coulomb_friction")
        return constant
    model = gear.friction_model
    gear.require(~model.is_("constant") | (static >= constant), static, "at least coulomb_friction")
    gear.require(
        ~model.is_("agma") | (static >= AGMA_AT_REST), static, f"at least {AGMA_AT_REST}, AGMA's value at rest"
    )
    coefficient = where(model.is_("agma"), agma(speed), constant)
    needs = {"constant": "coulomb_friction", "table": "friction_map"}
    for choice in (choice for choice, key in needs.items() if key in gear.record.left_out):
        gear.require(~model.is_(choice), model.number, f"other than {choice}, unless the FMU is built with that choice")
    if not is_built(gear, "friction_map"):
        return coefficient
    for at_rest in gear.friction_map[0]:
        gear.require(~model.is_("table") | (static >= at_rest), static, "at least friction_map's value at rest")
    temperature = gear.thermal.temperature if gear.thermal.joined else gear.initial_temperature
    mapped = interpolate_map(speed, temperature, gear.sliding_speed_table, gear.temperature_table, gear.friction_map)
    return where(model.is_("table"), mapped, coefficient)


def agma(speed: Symbol) -> Symbol:
    """AGMA 6034's coefficient for a worm that slides at `speed`, which is not negative."""
    v = speed / FOOT_PER_MINUTE
    return where(v <= 10, 0.124 * exp(-0.074 * (v + CREEP) ** 0.645), 0.103 * exp(-0.110 * v**0.45) + 0.012)
