from collections.abc import Sequence

from gearfmu.language import LossyBlock, Shaft, Symbol, Table, interpolate, maximum, share_of, where


class TorqueConverter(LossyBlock):
    """A hydrodynamic torque converter or fluid coupling, from its K factor and torque ratio."""

    impeller = Shaft("The pump, on the engine's side")
    turbine = Shaft("The turbine, on the gearbox's side")

    speed_ratio_table = Table(
        (0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95),
        "1",
        "The points of the slower speed over the faster",
        at_least=0,
        below=1,
        rising=True,
        required=True,
        advice="No torque passes at equal speeds, so leave out any row from 1 on.",
    )
    k_factor_table = Table(
        (15.12, 15.65, 16.48, 18.03, 20.66, 23.79, 31.88),
        "rad/s",
        "K factor: the impeller's speed over the root of its torque in N.m",
        above=0,
        over="speed_ratio_table",
        required=True,
    )
    torque_ratio_table = Table(
        (2, 1.77, 1.55, 1.32, 1.10, 1, 1),
        "1",
        "The turbine's torque over the impeller's",
        above=0,
        over="speed_ratio_table",
        required=True,
    )
    coast_k_factor_table = Table(
        k_factor_table.default,
        "rad/s",
        "K factor of the turbine while it is the faster, if that differs",
        above=0,
        over="speed_ratio_table",
        optional=True,
    )

    def equations(self) -> None:
        for speed_ratio, torque_ratio in zip(self.speed_ratio_table, self.torque_ratio_table, strict=True):
            is_passive = speed_ratio * torque_ratio <= 1 + 1e-9
            self.require(is_passive, torque_ratio, "at most 1 over its speed ratio, or the converter would make power")
        impeller, turbine = self.impeller.speed, self.turbine.speed
        together = ((impeller > 0) & (turbine > 0)) | ((impeller < 0) & (turbine < 0))
        sense = where(impeller > 0, 1, -1)
        driving = sense * (impeller - turbine) >= 0
        slower, faster = where(driving, turbine, impeller), where(driving, impeller, turbine)
        ratio = where(together, share_of(sense * slower, sense * faster), 0)

        pumped = where(together & ~driving, 0, self._torque(impeller, ratio, self.k_factor_table))
        coast_k_factors = self.coast_k_factor_table or self.k_factor_table
        returned = where(together & driving, 0, self._torque(turbine, ratio, coast_k_factors))
        gain = interpolate(ratio, [*self.speed_ratio_table, 1], [*self.torque_ratio_table, 1])
        from_stator = where(together & ~driving, 0, gain / maximum(gain * ratio, 1) - 1) * pumped

        self.resist(impeller - turbine, pumped - returned, firm=True)
        self.resist(turbine, -from_stator)
        self.power_loss = (pumped - returned) * (impeller - turbine) - from_stator * turbine

    def _torque(self, speed: Symbol, ratio: Symbol, k_factors: Sequence[Symbol]) -> Symbol:
        """K is infinite at equal speeds, so it is 1 / K^2 that is interpolated."""
        capacity = interpolate(ratio, [*self.speed_ratio_table, 1], [*(1 / k**2 for k in k_factors), 0])
        return capacity * (speed * abs(speed))
