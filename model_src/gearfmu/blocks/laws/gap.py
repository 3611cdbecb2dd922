"""Free travel between two contacts, as in a backlash or between end stops."""

from gearfmu.language import Scalar, Symbol, clip, where


class Gap:
    """`depth` is how far `travel` is past `lower` or `upper`. With `one_sided` there is no contact at `lower`."""

    def __init__(
        self, travel: Symbol, lower: Scalar, upper: Scalar, gapless: Scalar, one_sided: Scalar = False
    ) -> None:
        self.gapless = gapless
        self.above, self.below = travel > upper, where(one_sided, 0, travel < lower)
        self.depth = where(gapless, travel, where(self.above, travel - upper, where(self.below, travel - lower, 0)))

    def damper(self, damping: Symbol, speed: Symbol, spring: Symbol) -> Symbol:
        """With a gap it is capped at the spring's effort, so the contact starts from zero and never pulls."""
        cap = where(self.above, 1, -1) * spring
        capped = where((damping > 0) & (self.above | self.below), clip(damping * speed, -cap, cap), 0)
        return where(self.gapless, damping * speed, capped)
