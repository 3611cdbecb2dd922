"""A mesh's losses as a data sheet states them: a dry friction at member 1, whose limit follows the load."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from gearfmu.blocks.laws.mesh_keys import EFFICIENCY_INPUT, LOSS_FACTOR, LOSS_MAP, LOSSES, Sheet
from gearfmu.language import NEVER, Scalar, Symbol, interpolate, interpolate_map, maximum, minimum, radians, tan, where

AGREES = 1e-12  # two forms of one loss may differ by this


class Load(NamedTuple):
    torque: Symbol  # q: what member 2 delivers, as member 1 feels it
    lever: Scalar  # how far member 2 moves for each radian of member 1
    delivered: Symbol | None = None  # at member 2, where the lever moves and may be 0


class Ways(NamedTuple):
    """A figure for when member 1 drives, and one for when it is driven."""

    driving: Symbol
    driven: Symbol


def plain_efficiency(sheet: Sheet, tabled: Symbol) -> Symbol:
    return where(sheet.uses("temperature"), tabled, where(sheet.uses("constant"), sheet.efficiency, 1))


class Losses:
    """A *share* is a friction torque over the load's size: 1/eta - 1 while member 1 drives, else 1 - eta_r.

    `acts` and `may_lock` follow from the parameters alone: whether there is any dry friction, and whether it may hold
    every load.
    """

    def __init__(self, sheet: Sheet, rated_lever: Scalar, temperature: Symbol) -> None:
        self.sheet, self.rated_lever = sheet, abs(rated_lever)
        self.is_mapped = sheet.uses("map")
        self.efficiency = self._efficiency(interpolate(temperature, sheet.temperature_table, sheet.efficiency_table))
        if sheet.has(EFFICIENCY_INPUT):
            self.efficiency = where(sheet.uses("input"), sheet.efficiency_input, self.efficiency)
        self.lowest_efficiency = self._efficiency(reduce(minimum, sheet.efficiency_table))

        factors = sheet.loss_factor_table if sheet.has(LOSS_FACTOR) else (1.0,)
        self.factor = interpolate(temperature, sheet.temperature_table[: len(factors)], factors)
        self.fault_share = 1 / sheet.fault_efficiency - 1

        has_static = sheet.breakaway & (sheet.static_efficiency < NEVER)
        has_static_reverse = sheet.breakaway & (sheet.static_reverse_efficiency > -NEVER)
        driving, driven = self._shares(sheet.static_efficiency)
        self.static_shares = Ways(driving, where(has_static_reverse, 1 - sheet.static_reverse_efficiency, driven))
        self.has_static = Ways(has_static, has_static | has_static_reverse)
        has_starting = sheet.breakaway & (sheet.starting_torque < NEVER)
        self.starting_torque = where(has_starting, sheet.starting_torque, sheet.no_load_torque)

        driving, driven = map(where, self.has_static, self.static_shares, self._shares(self.lowest_efficiency))
        is_unknown = self.is_mapped | sheet.uses("input")
        self.acts = is_unknown | (self.starting_torque + driving + driven + self.fault_share > 0)
        self.may_lock = is_unknown | (reduce(maximum, factors) * driven + self.fault_share >= 1)
        self._add_rules(has_static_reverse)

    def is_plain(self) -> Symbol:
        """Whether the parameters leave the mesh just one efficiency for both ways, and its viscous friction."""
        sheet = self.sheet
        is_plain = sheet.reverse_model.is_("same")
        is_plain &= sheet.uses("rated") + self.is_mapped + sheet.uses("input") == 0
        is_plain &= (sheet.no_load_torque == 0) & ~sheet.breakaway & (sheet.fault_time >= NEVER)
        for factor in sheet.loss_factor_table if sheet.has(LOSS_FACTOR) else ():
            is_plain &= factor == 1
        return sheet.constant(is_plain)

    def limits(self, speed: Symbol, load: Load, fault: Scalar) -> Iterator[tuple[Symbol, Symbol]]:
        """The friction's limits, backward and forward: while it slides, and then at rest."""
        is_forward = load.torque > 0
        size = where(is_forward, 1, -1) * load.torque
        mapped = self._mapped(speed, size, load) if self.sheet.has(LOSS_MAP) else 0.0
        running = [where(self.is_mapped, mapped, size * share) for share in self._shares(self.efficiency)]
        static = [*map(where, self.has_static, (size * share for share in self.static_shares), running)]
        for unloaded, loaded in ((self.sheet.no_load_torque, running), (self.starting_torque, static)):
            driving, driven = (self.factor * (unloaded + part) + self.fault_share * fault * size for part in loaded)
            yield -where(is_forward, driven, driving), where(is_forward, driving, driven)

    def _efficiency(self, tabled: Symbol) -> Symbol:
        sheet = self.sheet
        plain = plain_efficiency(sheet, tabled)
        return where(sheet.uses("rated"), 1 / maximum(self._rated_inverse(), 1), plain) if sheet.has(LOSSES) else plain

    def _rated_inverse(self) -> Symbol:
        """1/eta, of what is left of the rated loss without the parts that do not follow the load."""
        sheet = self.sheet
        unloaded = sheet.no_load_torque + sheet.viscous_friction * sheet.rated_speed
        inverse: Symbol = 1 / sheet.efficiency - unloaded / (sheet.rated_torque * self.rated_lever)
        return inverse

    def _shares(self, efficiency: Symbol) -> Ways:
        sheet, model = self.sheet, self.sheet.reverse_model
        # tan(lambda - rho) / tan(lambda), with rho = atan(tan(lambda) / eta) - lambda. At 0 it is `equal_loss`.
        steepness = where(model.is_("lead_angle") & ~self.is_mapped, tan(radians(sheet.lead_angle)) ** 2, 0)
        of_thread = (1 - efficiency) * (1 + steepness) / (efficiency + steepness * (2 - efficiency))
        driven = where(model.is_("same") & ~self.is_mapped, 1 - efficiency, of_thread)
        return Ways(1 / efficiency - 1, where(model.is_("given"), 1 - sheet.reverse_efficiency, driven))

    def _mapped(self, speed: Symbol, size: Symbol, load: Load) -> Symbol:
        """The map's loss torque less the no-load torque. Losses are interpolated, never efficiencies."""
        sheet, lever = self.sheet, abs(self.sheet.constant(load.lever))
        torques = sheet.torque_table
        delivered = size / lever if load.delivered is None else abs(load.delivered)
        rows: list[list[Scalar]] = [
            [0.0, *(t * (1 / eta - 1) for t, eta in zip(torques, row, strict=True))] for row in sheet.efficiency_map
        ]
        lost = interpolate_map(abs(speed), delivered, sheet.speed_table, [0.0, *torques], rows)
        unloaded: Symbol = sheet.no_load_torque * minimum(1, delivered / torques[0])
        return lever * lost * maximum(1, delivered / torques[-1]) - unloaded

    def _add_rules(self, has_static_reverse: Symbol) -> None:
        sheet, key, model = self.sheet, self.sheet.key, self.sheet.reverse_model
        if not sheet.has(LOSSES):
            return
        sheet.require(
            "efficiency",
            ~sheet.uses("rated") | (self._rated_inverse() >= 1 - AGREES),
            f"lower: {key('no_load_torque')} and {key('viscous_friction')} alone lose more at the rated point",
        )
        for word, choice, is_there, rule in (
            ("lead_angle", "lead_angle", sheet.lead_angle < 90, "given, and below 90,"),
            ("reverse_efficiency", "given", sheet.reverse_efficiency > -NEVER, "given"),
        ):
            chosen = f'{key("reverse_model")} is "{choice}"'
            sheet.require(word, ~model.is_(choice) | is_there, f"{rule} while {chosen}")
            is_heeded = model.is_(choice) | sheet.is_default(word)
            sheet.require(word, is_heeded, f"left out, as it would be ignored unless {chosen}")
        if sheet.has(LOSS_MAP):
            is_unused = ~self.is_mapped | (sheet.viscous_friction == 0)
            sheet.require("viscous_friction", is_unused, "0 with a map, which holds that loss already")
            is_unused = ~self.is_mapped | ~(
                model.is_("given") | (model.is_("lead_angle") & ~sheet.is_default("lead_angle"))
            )
            sheet.require("reverse_model", is_unused, "left out with a map, whose loss serves both ways")
            best = reduce(maximum, (row[0] for row in sheet.efficiency_map))
            least_loss = sheet.torque_table[0] * self.rated_lever * (1 / best - 1 + AGREES)
            wording = f"at most the loss torque that {key('efficiency_map')} has at its lightest load"
            sheet.require("no_load_torque", ~self.is_mapped | (sheet.no_load_torque <= least_loss), wording)

        reason = "starting may not take less friction than running"
        is_enough = self.starting_torque >= sheet.no_load_torque
        sheet.require("starting_torque", is_enough, f"at least {key('no_load_torque')}: {reason}")
        is_enough = ~(self.has_static.driving & sheet.uses("rated")) | (sheet.static_efficiency <= sheet.efficiency)
        sheet.require("static_efficiency", is_enough, f"at most the running efficiency: {reason}")
        for driving, driven in self._running_shares():
            is_enough = ~self.has_static.driving | (self.static_shares.driving >= driving - AGREES)
            sheet.require("static_efficiency", is_enough, f"at most the running efficiency: {reason}")
            is_enough = ~has_static_reverse | (self.static_shares.driven >= driven - AGREES)
            sheet.require("static_reverse_efficiency", is_enough, f"at most the running one: {reason}")

    def _running_shares(self) -> Iterator[Ways]:
        """The largest that the static shares must match."""
        sheet = self.sheet
        lowest = self._shares(self.lowest_efficiency)
        if sheet.has(LOSS_MAP):  # At its lowest speed, where the starting torque covers a part of the loss
            nodes = zip(sheet.torque_table, sheet.efficiency_map[0], strict=True)
            shares = (1 / eta - 1 - self.starting_torque / (torque * self.rated_lever) for torque, eta in nodes)
            mapped = reduce(maximum, shares, sheet.constant(1 / sheet.efficiency_map[0][-1] - 1))  # but not beyond it
            lowest = Ways(*(where(self.is_mapped, mapped, share) for share in lowest))
        yield lowest
        if sheet.has(EFFICIENCY_INPUT):
            yield self._shares(where(sheet.uses("input"), sheet.efficiency_input, 1))
