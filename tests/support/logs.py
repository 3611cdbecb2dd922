"""Logs in each format, written by that format's own library. A group is (time, {heading: (values, unit)})."""

import asammdf
import nptdms
import numpy as np
import pyarrow
import pyarrow.parquet
import scipy.io
import xlsxwriter

from gearfmu.traces.variables import Variable

VARIABLES = {
    variable.name: variable
    for variable in [
        Variable("motor.torque", 0, "Real", "input", "continuous", "N.m"),
        Variable("motor.speed", 1, "Real", "output", "continuous", "rad/s"),
        Variable("motor.angle", 2, "Real", "output", "continuous", "rad"),
        Variable("oil", 3, "Real", "output", "continuous", "K"),
        Variable("on", 4, "Boolean", "input", "discrete"),
        Variable("gear", 5, "Integer", "input", "discrete", choices={"low": 1, "high": 2}),
        Variable("ratio", 6, "Real", "parameter", "fixed", "1"),
        Variable("x[1]", 7, "Real", "output", "continuous"),
        Variable("count", 9, "Int8", "input", "discrete"),
        Variable("inertia", 8, "Real", "output", "continuous", "kg.m2"),
    ]
}


def side_by_side(groups):
    """Headings and rows on one time axis, with None where a channel has no sample."""
    channels = {
        f"{name} [{unit}]": dict(zip(time.tolist(), values.tolist(), strict=True))
        for time, group in groups
        for name, (values, unit) in group.items()
    }
    times = sorted({time for samples in channels.values() for time in samples})
    return ["time", *channels], [[time, *(samples.get(time) for samples in channels.values())] for time in times]


def write_csv(path, groups):
    headings, rows = side_by_side(groups)
    lines = [",".join("" if cell is None else str(cell) for cell in row) for row in [headings, *rows]]
    path.write_text("\n".join(lines) + "\n", "utf-8")


def write_workbook(path, sheets, corner=(0, 0)):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm:ss.000"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in enumerate(rows):
                sheet.write_row(corner[0] + place, corner[1], row)
    return path


def write_xlsx(path, groups):
    headings, rows = side_by_side(groups)
    write_workbook(path, {"Log": [headings, *rows]})


def write_parquet(path, groups):
    headings, rows = side_by_side(groups)
    pyarrow.parquet.write_table(pyarrow.table(list(map(list, zip(*rows, strict=True))), names=headings), path)


def write_mdf(path, groups, version="4.10", compression=2):
    with asammdf.MDF(version=version) as log:
        for time, group in groups:
            log.append([asammdf.Signal(values, time, unit, name) for name, (values, unit) in group.items()])
        log.save(path, compression=compression).rename(path)


def write_tdms(path, groups):
    with nptdms.TdmsWriter(path) as writer:
        for time, group in groups:
            base = {"wf_increment": time[1] - time[0], "wf_start_offset": time[0]}
            writer.write_segment(
                [
                    nptdms.ChannelObject("Rig", name, values, base | {"unit_string": unit})
                    for name, (values, unit) in group.items()
                ]
            )


def write_mat(path, groups):
    variables = {
        name: {"time": time, "values": values, "unit": unit}
        for time, group in groups
        for name, (values, unit) in group.items()
    }
    scipy.io.savemat(path, variables, do_compression=True)


def write_modelica(path, names, info, constants, signals, transposed=True):
    """The layout of Dymola's dsres.mat. `names` has each variable's description."""

    def letters(texts):
        width = max(map(len, texts))
        return np.array([list(text.ljust(width)) for text in texts])

    matrices = {"name": letters(names), "description": letters(names.values()), "dataInfo": np.array(info, "i4")}
    matrices |= {"data_1": np.array(constants, "f4"), "data_2": np.array(signals, "f4")}
    matrices = {key: matrix.T if transposed else matrix for key, matrix in matrices.items()}
    kind = letters(["Atrajectory", "1.1", "", "binTrans" if transposed else "binNormal"])
    as_text = {
        key: np.array(["".join(row) for row in matrix]) if matrix.dtype.kind == "U" else matrix
        for key, matrix in {"Aclass": kind, **matrices}.items()
    }
    scipy.io.savemat(path, as_text, format="4")


WRITERS = {
    "csv": write_csv,
    "mf4": write_mdf,
    "tdms": write_tdms,
    "mat": write_mat,
    "parquet": write_parquet,
    "xlsx": write_xlsx,
}
