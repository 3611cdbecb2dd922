from gearfmu.blocks.laws.signals import ANY
from gearfmu.language import Block, Flag, Input, Map, Output, Parameter, Table, interpolate_map, where


class Lookup(Block):
    """A curve or a map. With the time as `x` it is a profile."""

    x = Input(ANY, "The first argument")
    y = Input(ANY, "The second argument, of a map")

    x_table = Table((0, 1), ANY, "The points of x", rising=True, required=True)
    y_table = Table((0,), ANY, "The points of y, for a map", rising=True)
    values = Map(((0,), (1,)), ANY, "The output at each point", over="x_table", across="y_table", required=True)
    period = Parameter(0, ANY, "Span of x after which the table repeats; 0 is never", at_least=0)
    hold = Flag(False, "Whether each value holds up to the next point, in place of a straight line")

    output = Output(ANY, "The value that is looked up")

    ALIKE = (("x", "x_table"), ("y", "y_table"))

    def equations(self) -> None:
        first = self.x_table[0]
        x = where(self.period > 0, first + (self.x - first) % self.period, self.x)
        self.output = interpolate_map(x, self.y, self.x_table, self.y_table, self.values, hold=self.hold)
