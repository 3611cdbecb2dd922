"""Run a drivetrain's generated Python directly, with no FMI in between."""

from gearfmu import codegen
from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain.reading import from_document


class Stopped(Exception):
    """The model returned an Error."""


def block(kind, **keys):
    return {"type": kind, **keys}


def system_of(inputs, **blocks):
    return assemble(from_document({"name": "Train", "inputs": inputs, "blocks": blocks}))


def system_with(blocks, **tables):
    """`tables` are a file's other keys, such as parameters and outputs."""
    return assemble(from_document({"name": "Train", "blocks": blocks, **tables}))


class Run:
    def __init__(self, system, values=None, model=None, start_time=0.0, exchange=False):
        self.model = model or codegen.load(system)
        self.references = {variable.name: number for number, variable in enumerate(system.interface.variables)}
        self.instance = self.model.Instance()
        self.time = start_time
        self.warnings = 0
        self.model.model_reset(self.instance)
        self.model.model_begin(self.instance, start_time, exchange)
        self.set(values or {})
        self.check(self.model.model_start(self.instance))

    def check(self, status):
        if status == self.model.ERROR:
            raise Stopped(self.instance.message)
        self.warnings += status == self.model.WARNING

    def set(self, values):
        for name, value in values.items():
            self.check(self.model.model_set(self.instance, self.references[name], float(value)))

    def step(self, step, values=None, count=1):
        self.set(values or {})
        for _ in range(count):
            self.check(self.model.model_step(self.instance, self.time, step))
            self.time += step
        return self

    def __getitem__(self, name):
        self.check(self.model.model_refresh(self.instance))
        return self.instance.values[self.references[name]]
