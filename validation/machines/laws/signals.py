"""The signal blocks and the sources. Blocks that sample at one instant must be added in the order of their signals."""

from collections.abc import Callable

from validation.machines.drivetrain import Drivetrain, Keys, Law, slip
from validation.machines.expressions import (
    BIAS,
    Expression,
    Op,
    Value,
    bilinear,
    clip,
    entry,
    floor,
    interpolate,
    row,
    sign,
    where,
)
from validation.machines.network import Element, Kind

NEVER = 1e30


def signal_block(output: Callable[[Drivetrain, str, Keys], Value]) -> Law:
    def law(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
        train.publish(f"{name}.output", output(train, name, keys), train.sizes[name])
        return []

    return law


def each_sample(
    train: Drivetrain, period: float, values: dict[Expression, Value], first: dict[Expression, Value]
) -> None:
    taken = train.memory(1)
    train.at_start(first)
    train.when(train.due(taken * period), {taken: taken + 1, **values})


def lagged(train: Drivetrain, signal: Value, time: float, size: float) -> Value:
    """A first-order lag that starts at its input."""
    if not time:
        return signal
    state = train.variable(0, size)
    train.at_start({state: signal})
    train.set_rate(state, (signal - state) / time)
    return state


def pid(train: Drivetrain, name: str, keys: Keys) -> Value:
    target, measured, ahead = (train.block_input(name, keys, key, 0) for key in ("target", "measured", "feedforward"))
    gain, size, period = keys["gain"], train.sizes[name], keys.get("sample_time", 0)
    lead, repeat = keys.get("derivative_time", 0), keys.get("integral_time", 0)
    smoothing, tracking = keys.get("filter_time", lead / 10), keys.get("tracking_time", repeat)
    error, limits = target - measured, (keys.get("lower", -NEVER), keys.get("upper", NEVER))
    if not period:
        rate = (measured - lagged(train, measured, smoothing, size / gain)) / smoothing if lead else 0
        integral = train.variable(keys.get("initial_integral", 0), size)
        wanted = gain * (error - lead * rate) + integral + ahead
        output = clip(wanted, *limits)
        train.set_rate(integral, gain * error / repeat + (output - wanted) / tracking if repeat else 0)
        return output
    held, integral = train.memory(0, size), train.memory(keys.get("initial_integral", 0), size)

    def backward_step(last: Expression) -> dict[Expression, Value]:
        rate = (measured - last) / (smoothing + period)
        grown = integral + period * gain * error / repeat if repeat else integral
        wanted = gain * (error - lead * rate) + grown + ahead
        output = clip(wanted, *limits)
        unwound = (output - wanted) * period / (tracking + period) if repeat else 0
        return {held: output, integral: grown + unwound, filtered: last + period * rate}

    filtered = train.memory(0, size / gain)
    each_sample(train, period, backward_step(filtered), backward_step(measured))
    return held


def lag(train: Drivetrain, name: str, keys: Keys) -> Value:
    signal, limit = train.block_input(name, keys, "input"), keys.get("rate_limit", NEVER)
    output = train.variable(keys.get("initial_output", 0), train.sizes[name])
    if "initial_output" not in keys:
        train.at_start({output: signal})
    train.set_rate(output, clip((signal - output) / keys["time_constant"], -limit, limit))
    return output


def bounded(
    train: Drivetrain, state: Expression, rate: Expression, lower: float, upper: float
) -> tuple[Expression, Expression]:
    """Gives the state that rate, but stops it at its limits. Returns its rate, and the side that it stands at."""
    stopped = train.memory(0)
    for side, limit in ((-1, lower), (1, upper)):
        if abs(limit) < NEVER:
            beyond, outward = 1 - (side * state < side * limit), side * rate > 0
            train.when(where(stopped, 0, beyond * outward), {stopped: side, state: limit})
            train.when((side * stopped > 0.5) * (side * rate < 0), {stopped: 0})
    train.set_rate(state, found := where(stopped, 0, rate))
    return found, stopped


def integrator(train: Drivetrain, name: str, keys: Keys) -> Value:
    lower, upper = keys.get("lower", -NEVER), keys.get("upper", NEVER)
    output = train.variable(min(max(keys.get("initial_output", 0), lower), upper), train.sizes[name])
    bounded(train, output, train.block_input(name, keys, "input"), lower, upper)
    return output


def lookup(train: Drivetrain, name: str, keys: Keys) -> Value:
    x, points, values = train.block_input(name, keys, "x"), keys["x_table"], keys["values"]
    if keys.get("period"):
        x = points[0] + (x - points[0]) % keys["period"]
    if "y" not in keys:
        return entry(row(x, points[1:]), values) if keys.get("hold") else interpolate(x, points, values)
    y, columns = train.block_input(name, keys, "y"), keys["y_table"]
    if keys.get("hold"):
        return entry(row(x, points[1:]) * len(columns) + row(y, columns[1:]), values)
    return bilinear(x, y, points, columns, values)


def relay(train: Drivetrain, name: str, keys: Keys) -> Value:
    signal, armed = train.block_input(name, keys, "input"), where(train.block_input(name, keys, "reset", 0), 0, 1)
    on, waiting, deadline = train.memory(0), train.memory(0), train.memory(NEVER)
    level: float = keys["on_above"]
    high, low = signal > level, signal < keys.get("off_below", level)
    cause = armed * where(on, 0 if keys.get("latching") else low, high)
    delay = where(on, keys.get("off_delay", 0), keys.get("on_delay", 0))
    train.at_start({on: armed * high})
    train.when(on * (1 - armed), {on: 0})
    train.when(cause * (1 - waiting), {waiting: 1, deadline: train.time + delay})
    train.when(waiting * (1 - cause), {waiting: 0, deadline: NEVER})
    train.when(train.due(deadline), {on: 1 - on, waiting: 0, deadline: NEVER})
    return on


def sampler(train: Drivetrain, name: str, keys: Keys) -> Value:
    sample = train.block_input(name, keys, "input")
    if quantum := keys.get("quantum"):
        # A solver's small error can tip the rounding, so the runs that err on purpose push it both ways.
        sample = quantum * sign(sample) * floor((abs(sample) + BIAS * train.sizes[name]) / quantum + 0.5)
    queue = [train.memory(0, train.sizes[name]) for _ in range(keys.get("delay_samples", 0) + 1)]
    shifted: dict[Expression, Value] = dict(zip(queue, [sample, *queue], strict=False))
    each_sample(train, keys["sample_time"], shifted, dict.fromkeys(queue, sample))
    return queue[-1]


def shift_schedule(train: Drivetrain, name: str, keys: Keys) -> Value:
    speed, demand = (train.block_input(name, keys, key) for key in ("speed", "demand"))
    shifts = list(range(1, len(keys["upshift_map"]) + 1))
    gear, free = train.memory(keys.get("initial_gear", 1)), train.memory(0)
    up = (gear < shifts[-1] + 0.5) * (speed > bilinear(gear, demand, shifts, keys["demand_table"], keys["upshift_map"]))
    down = (gear > 1.5) * (speed < bilinear(gear - 1, demand, shifts, keys["demand_table"], keys["downshift_map"]))
    for wanted, change in ((up, 1), (down, -1)):
        train.when(train.due(free) * wanted, {gear: gear + change, free: train.time + keys["dwell"]})
    return gear


def effort_source(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    effort = train.block_input(name, keys, "torque" if "shaft" in keys else "force")
    train.supplied += effort * train.speed(slip(keys))
    return [Element(Kind.LAW, slip(keys), input=-effort)]


def motion_source(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    """Its nodes' start speeds must be those that its input gives."""
    wanted, u = train.block_input(name, keys, "speed" if "shaft" in keys else "velocity"), slip(keys)
    start = sum(weight * train.nodes[node].start for node, weight in u.items() if node != "ground")
    state = train.state(start, train.nominal(u))
    rate = (wanted - Expression(Op.STATE, key=state, nominal=train.nominal(u))) / keys["time_constant"]
    return [Element(Kind.SPEED_INPUT, u, input=rate, state=state)]


def heat_source(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    train.set_rate(train.kelvin(keys["thermal"]), train.block_input(name, keys, "heat_flow"))
    return []


LAWS: dict[str, Law] = {
    "PID": signal_block(pid),
    "Lag": signal_block(lag),
    "Integrator": signal_block(integrator),
    "Lookup": signal_block(lookup),
    "Relay": signal_block(relay),
    "Sampler": signal_block(sampler),
    "ShiftSchedule": signal_block(shift_schedule),
    **dict.fromkeys(("TorqueSource", "ForceSource"), effort_source),
    **dict.fromkeys(("SpeedSource", "VelocitySource"), motion_source),
    "HeatSource": heat_source,
}
