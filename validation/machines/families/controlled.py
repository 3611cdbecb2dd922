"""Loops that are closed round mechanics: continuous and sampled, with limits, lags and encoders."""

from random import Random

from validation.machines.sketch import Sketch


def speed_loop(dice: Random) -> Sketch:
    """P, PI or PID on a motor's voltage, with or without limits."""
    m = Sketch(dice, power=(0.01, 1e6), duration=(0.02, 100))
    m.shaft("motor", (20, 2000))
    speed, rotor = m.nodes["motor"].speed, m.body("rotor", "motor", (0.02, 0.1))
    m.gear("gear", "motor", "output", (2, 300))
    m.spring("coupling", "output", "table", m.elastic("output", rotor / 3, (20, 200), (0.03, 0.4)))
    m.body("load", "table", rotor / 3)
    m.friction("seal", "table", (0.02, 0.3), (0.01, 0.2))
    voltage = m.motor("drive", "motor", (0.1, 0.5), voltage="control.output")
    m.signal_input("wanted", speed)
    m.parameters(ahead=m.or_zero((0.3, 1)) * voltage / speed)
    limit = voltage * m.draw((0.9, 1.5)) if dice.random() < 0.8 else 1e30
    keys = {"gain": m.draw((0.5, 10)) * voltage / speed, "lower": -limit, "upper": limit}
    keys |= {"integral_time": m.or_zero((0.01, 0.1), 0.2) * m.duration, "tracking_time": m.time_of((1e-4, 0.1))}
    keys |= {"derivative_time": m.or_zero((1e-3, 0.01), 0.5) * m.duration, "filter_time": m.time_of((1e-5, 2e-3))}
    m.control("control", "PID", voltage, target="wanted", measured="motor.speed", feedforward="ahead * wanted", **keys)
    m.effort_input("table")
    for share in (1, 0.9, 0, -m.draw((0.01, 1)), 0):
        m.phase((0.12, 0.3), wanted=share * speed, table=-m.or_zero((0.1, 0.8)))
    return m


def cascade(dice: Random) -> Sketch:
    """Position, speed and current loops, on an axis with backlash that sticks."""
    m = Sketch(dice, power=(1, 1e5), duration=(0.05, 20))
    m.shaft("motor", (100, 700))
    speed, rotor = m.nodes["motor"].speed, m.body("rotor", "motor", (0.01, 0.04))
    m.stage("gear", "motor", "output", (3, 100))
    m.spring("teeth", "output", "arm", m.elastic("output", rotor / 2, (30, 150), (0.1, 0.5)), gap=m.or_zero((0.3, 3)))
    m.body("link", "arm", rotor / 2)
    m.friction("seal", "arm", (0.02, 0.15), (0.01, 0.2))
    voltage, lag = 48, m.time_of((3e-4, 3e-3))
    current, resistance = m.power / voltage, m.draw((0.05, 0.2)) * voltage**2 / m.power
    winding = {"resistance": resistance, "inductance": resistance * lag, "torque_constant": voltage / speed}
    m.add("drive", "DCMotor", shaft="motor", voltage="amperes.output", **winding)
    travel, settling = speed * m.time_of((0.02, 0.15)), m.time_of((0.005, 0.02))
    m.signal_input("wanted", travel)
    keys = {"gain": 0.25 / settling, "lower": -0.8 * speed, "upper": 0.8 * speed}
    m.control("position", "PID", speed, target="wanted", measured="motor.angle", **keys)
    keys = {"gain": 1.5 * rotor * m.duration / settling * current / speed, "integral_time": 5 * settling}
    keys |= {"lower": -1.5 * current, "upper": 1.5 * current}
    m.control("pace", "PID", current, target="position.output", measured="motor.speed", **keys)
    keys = {"gain": resistance * m.draw((2, 30)), "integral_time": lag, "lower": -voltage, "upper": voltage}
    m.control("amperes", "PID", voltage, target="pace.output", measured="drive.current", **keys)
    m.report(following_error="wanted - motor.angle")
    for _ in range(3):
        m.phase((0.25, 0.4), wanted=dice.uniform(-1, 1) * travel)
    return m


def digital_servo(dice: Random) -> Sketch:
    """An encoder that is a sample late, a sampled PID, and an amplifier whose rate is limited."""
    m = Sketch(dice, power=(1e-6, 1e4), duration=(0.05, 200))
    m.shaft("axis", (1e-3, 300))
    speed, torque, rotor = m.nodes["axis"].speed, m.torque("axis"), m.body("rotor", "axis", (0.01, 0.05))
    m.friction("bearing", "axis", (0.01, 0.1), (0.01, 0.2))
    m.spring("mount", "axis", "tool", m.elastic("axis", rotor / 5, (30, 200), (0.02, 0.3)))
    m.body("head", "tool", rotor / 5)
    m.sample_time = period = m.time_of((1e-3, 4e-3))
    settling, travel = period * m.draw((8, 16)), speed * m.time_of((0.01, 0.1))
    quantum = m.or_zero((3e-3, 0.03)) * travel
    m.control("encoder", "Sampler", travel, input="axis.angle", sample_time=period, quantum=quantum, delay_samples=1)
    m.signal_input("wanted", travel)
    keys = {"gain": m.running_up("axis", rotor) / settling**2, "derivative_time": 1.6 * settling, "sample_time": period}
    keys |= {"integral_time": m.or_zero((5, 15)) * settling, "tracking_time": m.draw((0.05, 5)) * settling}
    keys |= {"lower": -torque, "upper": torque * m.draw((0.5, 2)), "initial_integral": m.or_zero((0.01, 0.2)) * torque}
    m.control("control", "PID", torque, target="wanted", measured="encoder.output", **keys)
    keys = {"time_constant": period * m.draw((0.003, 1)), "rate_limit": torque / period * m.draw((0.3, 30))}
    m.control("amplifier", "Lag", torque, input="control.output", **keys)
    m.add("drive", "TorqueSource", shaft="axis", torque="amplifier.output")
    for _ in range(3):
        m.phase((0.25, 0.4), wanted=dice.uniform(-1, 1) * travel)
    return m


def two_rate_stage(dice: Random) -> Sketch:
    """A linear motor. Its position and velocity loops sample together now and then, and its bus never does."""
    m = Sketch(dice, power=(1e-3, 1e4), duration=(0.02, 20))
    m.node("stage", speed := m.draw((1e-3, 5)), slide=True)
    force, carriage = m.torque("stage"), m.body("carriage", "stage", (0.01, 0.05))
    m.friction("guide", "stage", (0.02, 0.2), (0.01, 0.2))
    m.follow("frame", "stage")
    m.body("bed", "frame", 5 * carriage)
    m.spring("feet", "ground", "frame", m.elastic("frame", 5 * carriage, (10, 60), m.or_zero((0.01, 0.2))))
    m.sample_time = period = m.time_of((1e-3, 4e-3))
    slow, travel = period * dice.randint(1, 5), speed * m.time_of((0.03, 0.15))
    m.signal_input("wanted", travel)
    m.control("bus", "Sampler", travel, input="wanted", sample_time=m.time_of((0.003, 0.05)), delay_samples=2)
    keys = {"gain": m.draw((0.02, 0.06)) / period, "lower": -speed, "upper": speed, "sample_time": slow}
    m.control("outer", "PID", speed, target="bus.output", measured="stage.position - frame.position", **keys)
    keys = {"gain": m.running_up("stage", carriage) / period * m.draw((0.15, 0.6)), "integral_time": 15 * period}
    keys |= {"lower": -2 * force, "upper": 2 * force, "sample_time": period}
    m.control("inner", "PID", force, target="outer.output", measured="stage.velocity - frame.velocity", **keys)
    m.add("coil", "ForceSource", slide="stage", support="frame", force="inner.output")
    for _ in range(3):
        m.phase((0.25, 0.4), wanted=dice.uniform(-1, 1) * travel)
    return m


def pitched_rotor(dice: Random) -> Sketch:
    """A turbine in gusts: torque by a map, a generator's law with kinks, and a pitch drive with a rate limit."""
    m = Sketch(dice, power=(1e3, 1e7), duration=(20, 600))
    m.shaft("hub", (0.8, 20), start=m.draw((0.6, 1)))
    speed, torque, blades = m.nodes["hub"].speed, m.torque("hub"), m.body("blades", "hub", (0.02, 0.06))
    m.spring("main", "hub", "low", m.elastic("hub", blades / 8, (40, 300), (0.01, 0.1)))
    m.gear("gear", "low", "high", (0.01, 0.2))
    m.body("rotor", "high", blades / 8)
    times = sorted(m.duration * dice.random() for _ in range(8))
    m.control("wind", "Lookup", 1, x="time", x_table=times, values=[m.draw((0.6, 1.5)) for _ in times])
    shares = [[0.5, 0.5, 0.3], [1.2, 0.7, -0.1], [1.0, 0.4, -0.6], [0.3, -0.4, -1.5]]
    keys = {"x_table": [0.3, 0.7, 1, 1.6], "y_table": [0, 0.4, 1], "values": [[torque * s for s in r] for r in shares]}
    m.parameters(rated=speed, fast=m.nodes["high"].speed, load=m.torque("high"))
    m.control("aero", "Lookup", torque, x="hub.speed / rated / wind.output", y="pitch.output", **keys)
    m.add("air", "TorqueSource", shaft="hub", torque="aero.output * wind.output**2")
    m.control("filter", "Lag", 1, input="high.speed / fast", time_constant=m.time_of((3e-4, 5e-3)))
    law = "-load * (min(filter.output**2, 1 / filter.output) if filter.output > 0.5 else 0) * grid"
    m.signal_input("grid")
    m.add("generator", "TorqueSource", shaft="high", torque=law)
    gains = {"gain": -m.draw((0.5, 3)), "integral_time": m.time_of((0.03, 0.1)), "lower": 0, "upper": 1}
    m.control("governor", "PID", 1, target=1, measured="filter.output", **gains)
    lags = {"time_constant": m.time_of((1e-4, 5e-3)), "rate_limit": 1 / m.time_of((0.03, 0.3))}
    m.control("pitch", "Lag", 1, input="governor.output", **lags)
    m.phase((0.6, 0.8), grid=1)
    m.phase(0.25, grid=0)
    return m


def soft_start(dice: Random) -> Sketch:
    """An Integrator closes a clutch while the acceleration is low, and opens it again."""
    m = Sketch(dice, power=(10, 1e7), duration=(0.5, 300))
    m.shaft("motor", (10, 400), start=1)
    speed = m.nodes["motor"].speed
    m.body("rotor", "motor", (0.03, 0.2))
    m.parameters(slope=m.torque("motor") / speed / m.draw((0.02, 0.2)), idle=speed, most=1.6 * m.torque("motor"))
    m.add("drive", "TorqueSource", shaft="motor", torque="clip(slope * (idle - motor.speed), -most, most)")
    m.shaft("pulley", speed)
    belt = m.body("belt", "pulley", (0.05, 0.15))
    m.clutch("clutch", "motor", "pulley", (1, 2.5), engagement="ramp.output")
    m.friction("idlers", "pulley", (0.1, 0.4), (0.01, 0.2))
    m.control(
        "felt", "Lag", 1, input="der(pulley.speed) / pace", time_constant=m.time_of((1e-4, 0.01)), initial_output=0
    )
    m.signal_input("running")
    m.parameters(pace=speed / m.time_of(belt * m.draw((1.5, 3))), rate=1 / m.time_of((0.01, 0.1)))
    m.control("ramp", "Integrator", 1, input="rate * (1 - felt.output if running > 0.5 else -2)", lower=0, upper=1)
    m.control("locked", "Integrator", m.duration, input="clutch.stuck")
    for length, running in ((0.05, 0), ((0.4, 0.5), 1), ((0.05, 0.4), 0), (0.2, 1)):
        m.phase(length, running=running)
    return m


def web_tension(dice: Random) -> Sketch:
    """Torque feedback: a PI trims the speed of a drawing roll by the tension that it feels."""
    m = Sketch(dice, power=(1, 1e6), duration=(1, 1000))
    m.shaft("draw", (1, 100))
    speed, roll = m.nodes["draw"].speed, m.draw((0.005, 0.03))
    law = m.elastic("draw", roll, (10, 60), (0.1, 0.5))
    m.spring("web", "draw", "roll", law)
    m.body("reel", "roll", roll)
    m.friction("pad", "roll", (0.1, 0.3), (0.5, 2))
    m.control(
        "cell",
        "Lag",
        m.torque("draw"),
        input="web.follower.torque",
        time_constant=m.time_of((1e-5, 1e-3)),
        initial_output=0,
    )
    m.signal_input("wanted", m.torque("draw"))
    m.control(
        "ramp",
        "Lag",
        m.torque("draw"),
        input="wanted",
        time_constant=m.time_of((1e-6, 1e-3)),
        rate_limit=m.torque("draw") / m.time_of((0.03, 0.2)),
    )
    gain = m.draw((0.1, 1)) * (law["stiffness"] * m.running_up("draw", roll)) ** -0.5
    keys = {"gain": gain, "integral_time": m.time_of((0.005, 0.03)), "lower": -0.1 * speed, "upper": speed}
    m.control("trim", "PID", speed, target="ramp.output", measured="cell.output", **keys)
    m.add("drive", "SpeedSource", shaft="draw", speed="trim.output", time_constant=m.time_of((1e-5, 1e-3)))
    m.phase(0.05)
    for share in (m.draw((0.6, 2.5)), 0.5, 0):
        m.phase((0.25, 0.4), wanted=share * m.torque("draw"))
    return m


FAMILIES = [speed_loop, cascade, digital_servo, two_rate_stage, pitched_rotor, soft_start, web_tension]
