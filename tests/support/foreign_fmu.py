"""An FMU that shares no code with ours: the first-order lag of foreign_fmu.c, for FMI 2 and 3."""

import re
import zipfile
from pathlib import Path

import fmpy
import numpy as np

from gearfmu.export import compiler

FAULTS = ["none", "nan", "fail", "crash", "quit", "warn", "fatal", "discard", "mumble"]
# Name, causality, type, start, unit. The place is the value reference.
VARIABLES = [
    ("u", "input", "Real", "0", "N.m"),
    ("on", "input", "Boolean", "false", ""),
    ("gear", "input", "Enumeration", "1", ""),
    ("gain", "parameter", "Real", "1", ""),
    ("boost", "parameter", "Real", "1", ""),
    ("tau", "parameter", "Real", "0.1", "s"),
    ("unused", "parameter", "Real", "0", ""),
    ("fault", "parameter", "Enumeration", "1", ""),
    ("fault_time", "parameter", "Real", "0", "s"),
    ("busy", "parameter", "Real", "0", "s"),
    ("grain", "parameter", "Real", "0", "s"),
    ("y", "output", "Real", None, "rad/s"),
    ("seen.u", "output", "Real", None, "N.m"),
    ("seen.on", "output", "Boolean", None, ""),
    ("seen.gear", "output", "Integer", None, ""),
]

# Changes to the description, for `lag_fmu`.
INTERPOLATING = {
    2: {"<CoSimulation": '<CoSimulation canInterpolateInputs="true"'},
    3: {"<CoSimulation": '<CoSimulation providesIntermediateUpdate="true"', '"u"': '"u" intermediateUpdate="true"'},
}
WITH_STATISTICS = {
    2: {"<ModelVariables>": '<VendorAnnotations><Tool name="gearfmu statistics"/></VendorAnnotations><ModelVariables>'},
    3: {"</fmiModel": '<Annotations><Annotation type="gearfmu statistics"/></Annotations></fmiModel'},
}
DIFFERENTIATING = {
    2: {
        "<CoSimulation": '<CoSimulation providesDirectionalDerivative="true"',
        "</ModelVariables>": '<ScalarVariable name="dy" valueReference="30"><Real derivative="12"/></ScalarVariable>'
        "</ModelVariables>",
        "</Outputs>": '</Outputs><Derivatives><Unknown index="16"/></Derivatives>',
    },
    3: {
        "<CoSimulation": '<CoSimulation providesDirectionalDerivatives="true"',
        "</ModelVariables>": '<Float64 name="dy" valueReference="30" derivative="11"/></ModelVariables>',
        "</ModelStructure>": '<ContinuousStateDerivative valueReference="30"/></ModelStructure>',
    },
}
# For FMI 3: doubled = 2 given, each of `count` entries; and seen.wide = wide.
WITH_ARRAYS = {
    "</ModelVariables>": """
<UInt64 name="count" valueReference="20" causality="structuralParameter" variability="fixed" start="3"/>
<Float64 name="given" valueReference="21" causality="input" start="1 2 3"><Dimension valueReference="20"/></Float64>
<Float64 name="doubled" valueReference="22" causality="output"><Dimension valueReference="20"/></Float64>
<Int64 name="wide" valueReference="23" causality="input" start="0"/>
<Int64 name="seen.wide" valueReference="24" causality="output"/></ModelVariables>"""
}


def lag_fmu(path, version=2, uneven=True, rename=None, changes=None):
    """Write the FMU to `path`. `rename` maps some variables to other names, and `changes` texts in its description."""
    description = _description(version, uneven, rename or {})
    for old, new in (changes or {}).items():
        assert old in description
        description = description.replace(old, new)
    source = f"#define VERSION {version}\n" + Path(__file__).with_suffix(".c").read_text()
    slave = fmpy.fmi2.FMU2Slave if version == 2 else fmpy.fmi3.FMU3Slave
    idle = [name for name in dir(slave) if name.startswith("fmi") and not re.search(rf"\b{name}\b", source)]
    library = compiler.library(source + "".join(f"EXPORT int {name}(void) {{ return 0; }}\n" for name in idle), "Lag")
    folders = {fmpy.platform} if version == 2 else {fmpy.platform_tuple, f"x86_64-{fmpy.system}"}
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("modelDescription.xml", description)
        for folder in folders:
            archive.write(library, f"binaries/{folder}/Lag{fmpy.sharedLibraryExtension}")
    return path


def step_response(time, gain=1.0, tau=0.1):
    """The closed form of y under u = 1."""
    return gain * -np.expm1(-np.asarray(time) / tau)


def write_csv(path, columns):
    rows = np.column_stack(list(columns.values()))
    np.savetxt(path, rows, fmt="%.15g", delimiter=",", header=",".join(columns), comments="")
    return path


def write_case(folder, model, reference, more="", step=0.01):
    """A case that holds u at 1. `more` goes on in its [set] table."""
    folder.mkdir(parents=True, exist_ok=True)
    write_csv(folder / "reference.csv", reference)
    text = f"model = '{Path(model).as_posix()}'\nreference = 'reference.csv'\nstep = {step}\n[set]\nu = 1\n{more}\n"
    (folder / "case.toml").write_text(text, encoding="utf-8")
    return folder


def _description(version, uneven, rename):
    def enumeration(name, items):
        inner = "".join(f'<Item name="{item}" value="{value}"/>' for value, item in enumerate(items, 1))
        if version == 2:
            return f'<SimpleType name="{name}"><Enumeration>{inner}</Enumeration></SimpleType>'
        return f'<EnumerationType name="{name}">{inner}</EnumerationType>'

    variables = "" if version == 2 else '<Float64 name="time" valueReference="99" causality="independent"/>'
    outputs = ""
    for reference, (name, causality, kind, start, unit) in enumerate(VARIABLES):
        variability = "fixed" if causality == "parameter" else "continuous" if kind == "Real" else "discrete"
        common = f'name="{rename.get(name, name)}" valueReference="{reference}" causality="{causality}"'
        common += f' variability="{variability}"'
        typed = (f' start="{start}"' if start else "") + (f' unit="{unit}"' if unit else "")
        typed += f' declaredType="{name}"' if kind == "Enumeration" else ""
        if version == 2:
            variables += f"<ScalarVariable {common}><{kind}{typed}/></ScalarVariable>"
            outputs += f'<Unknown index="{reference + 1}"/>' if causality == "output" else ""
        else:
            variables += f"<{ {'Real': 'Float64', 'Integer': 'Int8'}.get(kind, kind) } {common}{typed}/>"
            outputs += f'<Output valueReference="{reference}"/>' if causality == "output" else ""
    initial = outputs.replace("<Output ", "<InitialUnknown ")
    initial = f"<InitialUnknowns>{initial}</InitialUnknowns>" if version == 2 else initial
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="{version}.0" modelName="Lag" {"guid" if version == 2 else "instantiationToken"}="1">
<CoSimulation modelIdentifier="Lag" canHandleVariableCommunicationStepSize="{str(uneven).lower()}"/>
<UnitDefinitions><Unit name="s"/><Unit name="N.m"/><Unit name="rad/s"/></UnitDefinitions>
<TypeDefinitions>{enumeration("gear", ["low", "high", "top"])}{enumeration("fault", FAULTS)}</TypeDefinitions>
<DefaultExperiment stopTime="2" stepSize="0.05"/>
<ModelVariables>{variables}</ModelVariables>
<ModelStructure>{f"<Outputs>{outputs}</Outputs>" if version == 2 else outputs}{initial}</ModelStructure>
</fmiModelDescription>"""
