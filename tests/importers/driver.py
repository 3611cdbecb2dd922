"""Runs FMUs in an importer, in whichever Python has it: driver.py JOBS.json

The file holds a list of jobs. It is replaced by a list that has for each its outputs after each step, or its error.
"""

import json
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass
class Job:
    importer: str
    fmu: str
    parameters: dict
    inputs: dict  # the value of each in each step
    step: float
    steps: int
    outputs: list

    @property
    def times(self):
        return self.step * np.arange(self.steps + 1)


def in_fmpy(job, kind="CoSimulation"):
    import fmpy

    table = np.rec.fromarrays(
        [np.repeat(job.times, 2)[1:-1], *(np.repeat(values, 2) for values in job.inputs.values())],
        names=["time", *job.inputs],
    )
    result = fmpy.simulate_fmu(
        job.fmu,
        fmi_type=kind,
        stop_time=job.times[-1],
        output_interval=job.step,
        start_values=job.parameters,
        input=table,
        output=job.outputs,
    )
    return _after_steps(job, result)


def in_fmpy_exchange(job):
    return in_fmpy(job, "ModelExchange")


def in_pyfmi(job, kind="CS"):
    import pyfmi

    model = pyfmi.load_fmu(job.fmu, kind=kind)
    for name, value in job.parameters.items():
        model.set(name, value)
    table = np.column_stack(list(job.inputs.values()))
    held = (list(job.inputs), lambda time: table[min(int(time / job.step + 1e-9), job.steps - 1)])
    options = {"ncp": job.steps}
    return _after_steps(job, model.simulate(final_time=job.times[-1], input=held, options=options))


def in_pyfmi_exchange(job):
    return in_pyfmi(job, "ME")


def _after_steps(job, result):
    """Importers add rows at events."""
    return {name: np.interp(job.times[1:], result["time"], result[name]) for name in job.outputs}


def in_libcosim(job):
    from libcosimpy.CosimExecution import CosimExecution
    from libcosimpy.CosimManipulator import CosimManipulator
    from libcosimpy.CosimObserver import CosimObserver
    from libcosimpy.CosimSlave import CosimLocalSlave

    nanoseconds, system = round(job.step * 1e9), job.fmu.endswith(".ssp")
    execution = (
        CosimExecution.from_ssp_file(job.fmu, nanoseconds) if system else CosimExecution.from_step_size(nanoseconds)
    )
    if not system:
        execution.add_local_slave(CosimLocalSlave(job.fmu, "slave"))
    places = {
        f"{slave.name.decode()}.{variable.name.decode()}".removeprefix("slave."): (slave.index, [variable.reference])
        for slave in execution.slave_infos()
        for variable in execution.slave_variables(slave.index)
    }
    for name, value in job.parameters.items():
        slave, (reference,) = places[name]
        assert execution.real_initial_value(slave, reference, value)
    observer, manipulator = CosimObserver.create_last_value(), CosimManipulator.create_override()
    execution.add_observer(observer)
    execution.add_manipulator(manipulator)
    result = {name: [] for name in job.outputs}
    for index in range(job.steps):
        for name, values in job.inputs.items():
            assert manipulator.slave_real_values(*places[name], [values[index]])
        assert execution.step()
        for name in job.outputs:
            result[name] += observer.last_real_values(*places[name])
    return result


def in_casadi(job):
    """As a plain differential equation, with no events."""
    import casadi
    import fmpy

    dae = casadi.DaeBuilder("model", str(fmpy.extract(job.fmu, Path(job.fmu).with_suffix(""))))
    for name, value in job.parameters.items():
        dae.set(name, value)
    model = dae.create("model", ["x", "u"], ["ode", "y"])
    table = np.array([job.inputs.get(name, np.zeros(job.steps)) for name in dae.u()])
    state, inputs = casadi.MX.sym("x", dae.nx()), casadi.MX.sym("u", dae.nu())
    problem = {"x": state, "u": inputs, "ode": model(state, inputs)[0]}
    run = casadi.integrator("run", "cvodes", problem, 0, job.times[1:], {"reltol": 1e-8})
    values = model(run(x0=dae.get(dae.x()), u=table)["xf"], table)[1].full()
    return {name: values[dae.y().index(name)] for name in job.outputs}


def attempt(job):
    try:
        return {name: list(map(float, values)) for name, values in globals()[f"in_{job.importer}"](job).items()}
    except Exception:
        return traceback.format_exc()


if __name__ == "__main__":
    jobs = Path(sys.argv[1])
    jobs.write_text(json.dumps([attempt(Job(*job)) for job in json.loads(jobs.read_text())]))
