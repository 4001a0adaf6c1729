"""Answers, for each case in a JSON file, with cftime's date of a count and its count of that date."""

import json
import sys
import warnings
from pathlib import Path

import cftime
import numpy as np

warnings.simplefilter("ignore")
answers = []
for case in json.loads(Path(sys.argv[1]).read_text()):
    count = np.array([case["Count"]], "f8" if case["Float"] else "i8")
    d = cftime.num2date(count, case["Units"], case["Calendar"])[0]
    back = cftime.date2num(d, case["Units"], case["Calendar"])
    fields = [d.year, d.month, d.day, d.hour, d.minute, d.second, d.microsecond * 1000]
    answers.append({"Date": fields, "Count": np.asarray(back).item()})
json.dump(answers, sys.stdout)
