"""One table of awkward cells, which every consumer of an export must read as the app does."""

import csv
from dataclasses import dataclass, field
from itertools import cycle, islice

import numpy as np
import pandas as pd

import neuropad

GAP, NEW = None, "never seen"


@dataclass(frozen=True)
class Kind:
    own: dict  # the training file's cells, each with its value
    later: dict = field(default_factory=dict)  # other cells that every consumer can read
    unreadable: tuple = ()


def on(date):
    return pd.Timestamp(date)


KINDS = {
    "plain": Kind(
        {"1.5": 1.5, "-2": -2, "30": 30, "4e1": 40, "": GAP, "?": GAP, "-200": GAP},
        {" +7 ": 7, "-1.5E-1": -0.15, ".5": 0.5, "8\xa0": 8, "9\t": 9, "N/A": GAP, "-200.0": GAP},
        ("E46", "tbc", "1:30", "1,200", "20-", "1.2.3", "2024-01-31", "--1", "1e", "1e999", "3 4"),
    ),
    "money": Kind(
        {"$1,200.50": 1200.5, " $7.00 ": 7, "($4,533.75)": -4533.75, "$-": 0, "$1,000,000": 1e6},
        {"-$5": -5, "$-6": -6, "$ 12": 12, "15.25": 15.25, "$1,5": 1.5, "-1,200": -1200},
        ("€5", "$5 each", "$1,20,0"),
    ),
    "comma": Kind(
        {"3,5": 3.5, "1.200,25": 1200.25, "-0,75": -0.75, "2.500": 2500, "14": 14},
        {"1,5E-2": 0.015, "1.234.567": 1234567, "2.5": 2.5, "0.125": 0.125},
        ("1,2,3",),
    ),
    "spaced": Kind({"1 234,5": 1234.5, "12\xa0000": 12000, "7,25": 7.25}),
    "percent": Kind({"12%": 0.12, "7 %": 0.07, "-0.5%": -0.005}, {"0.3": 0.3}),
    "area": Kind({"80 m2": 80, "12.5 m2": 12.5, "120m2": 120}, {}, ("1m80", "5-10 m2")),
    "owed": Kind({"20-": -20, "35": 35, "4.5-": -4.5}, {"-3": -3}),
    "volume": Kind({"1.38M": 1.38e6, "610.66K": 610_660, "2B": 2e9, "950": 950}, {"-2K": -2000}),
    "trace": Kind({"<0.01": 0.005, "0.5": 0.5, "11.5*": 11.5, "10.5 p": 10.5, "3": 3, ":": GAP}),
    "lap": Kind({"58:20": 3500, "1:02:10": 3730, "47:05": 2825}, {"00:59:00": 3540}),
    "month": Kind(
        {"6/1/2023": on("2023-06-01"), "1/1/2023": on("2023-01-01"), "12/1/2022": on("2022-12-01")},
        {"2023-01-06": on("2023-01-06")},
    ),
    "clock": Kind(
        {"22:15": 22.25, "06:30": 6.5, "00:00": 0, "13:45": 13.75},
        {"10:15 PM": 22.25, "12:30 am": 0.5, "12:30 pm": 12.5, "08:00:36": 8.01, "13.5": 13.5},
        ("22:75", "13:00 pm", "noon", "1:2:3:4"),
    ),
    "dotted": Kind({"18.00.00": 18, "09.30.00": 9.5, "23.15.00": 23.25}),
    "takes": Kind({"2h 50m": 170, "19h": 1140, "5m": 5, "1h 5m": 65}, {"90": 90}, ("2h 50",)),
    "day first": Kind(
        {"25/11/2022": on("2022-11-25"), "01/12/2017": on("2017-12-01"), "": GAP}
        | {"29/02/2024": on("2024-02-29"), "07/03/1999": on("1999-03-07")},
        {"2021-06-07": on("2021-06-07"), "3.4.21": on("2021-04-03"), "1-1-68": on("1968-01-01")}
        | {"Nov 25, 2022": on("2022-11-25"), "25nov2022": on("2022-11-25")}
        | {"Monday, 3rd of AUGUST 2020": on("2020-08-03"), "1. März 2021": on("2021-03-01")}
        | {"2024-Q3": on("2024-07-01"), "Jan-24": on("2024-01-01"), "5/2020": on("2020-05-01")}
        | {"20240131": on("2024-01-31"), "45322": on("2024-01-31")}
        | {"2024年1月31日": on("2024-01-31")},
        ("29/02/2023", "11/25/2022", "soon", "Jan 24", "2024.5", "01/11/2022 - 05/11/2022"),
    ),
    "month first": Kind(
        {"11/25/2022 5:30 PM": on("2022-11-25 17:30"), "1/2/2020 12:05 AM": on("2020-01-02")}
        | {"7/4/1976 9:00 AM": on("1976-07-04 09:00")},
        {"Dec 31, 1999 at 23:59": on("1999-12-31 23:59")},
        ("Fri Nov 25 13:00:00 2022", "1/2/2020 25:00"),
    ),
    "named month": Kind({"Nov 25, 2022": on("2022-11-25"), "Feb 3, 2019": on("2019-02-03")}),
    "iso": Kind(
        {"2023-12-31T23:15:00": on("2023-12-31 23:15"), "1950-03-01T04:00:00": on("1950-03-01 04")}
        | {"2100-02-28T13:00:00": on("2100-02-28 13:00")},
        {"25/11/2022": on("2022-11-25"), "11/25/2022": on("2022-11-25")},
        ("01/02/2024",),
    ),
    "yes or no": Kind({"Yes": "Yes", "No": "No"}, {"TRUE": "Yes", "0": "No", " y": "Yes"}),
    "truth": Kind({"TRUE": "TRUE", "FALSE": "FALSE"}, {"1": "TRUE", "0.0": "FALSE"}),
    "bit": Kind({"0": 0, "1": 1}, {"true": 1, "FALSE": 0}),
    "zone code": Kind({"1": "1", "20": "20", "3": "3"}, {"1.00": "1", "020": "20", "4": NEW}),
    "place": Kind(
        {"New York": "New York", "Évry": "Évry", "İzmir": "İzmir", "it's": "it's", "": GAP}
        | {"New\xa0York": "New York", "Évry\t": "Évry", "E\u0301vry": "Évry"},
        {"new  YORK": "New York", "ÉVRY": "Évry", "e\u0301vry": "Évry", "It’s.": "it's"}
        | {"n/a": GAP, "Newyork": NEW, "New*": NEW},
    ),
    "genotype": Kind({"AA": "AA", "Aa": "Aa", "aa": "aa"}),
}
ROWS = 40


def own_cells():
    return pd.DataFrame({n: list(islice(cycle(kind.own), ROWS)) for n, kind in KINDS.items()})


def write_csv(cells, path):
    cells.to_csv(path, index=False, quoting=csv.QUOTE_MINIMAL)
    return path


def model_of(folder):
    """Untrained weights will do: its answers still depend on every input."""
    path = write_csv(own_cells().assign(y=np.linspace(0, 1, ROWS) ** 2), folder / "cells.csv")
    table = neuropad.read_table(path, missing=[-200])
    return neuropad.train(table, "y", hidden=[], epochs=0, holdout=0)


def later_cells():
    """Each row has one new cell."""
    return _rows_with((name, cell) for name, kind in KINDS.items() for cell in kind.later)


def unreadable_cells():
    return _rows_with((name, cell) for name, kind in KINDS.items() for cell in kind.unreadable)


def _rows_with(changes):
    usual = {name: next(iter(kind.own)) for name, kind in KINDS.items()}
    return pd.DataFrame([usual | {name: cell} for name, cell in changes])


def values_of(cells):
    """The same rows, with each cell's right value in its place."""
    meanings = {name: kind.own | kind.later for name, kind in KINDS.items()}
    return pd.DataFrame({name: [meanings[name][cell] for cell in cells[name]] for name in KINDS})
