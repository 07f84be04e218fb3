"""Runs exported modules, in a Python that has PyTorch and need not have Neuropad.

Beside each NAME.py in the folder, NAME.json has its rows. What came of them goes to NAME.out.
"""

import json
import runpy
import sys
import traceback
from pathlib import Path

import torch


def outcome(path, rows, training, epochs, kept):
    module = runpy.run_path(str(path))
    model, before = module["model"], module["predict"](rows)
    dropouts = [each for each in model.modules() if isinstance(each, torch.nn.Dropout)]
    for dropout, stays in zip(dropouts, kept, strict=False):  # with Neuropad's own draws
        factor = torch.tensor(stays, dtype=torch.float64) / (1 - dropout.p)
        dropout.forward = lambda x, own=dropout, by=factor: x * by if own.training else x
    torch.manual_seed(0)
    module["train"](training, *epochs)
    state = {name: tensor.tolist() for name, tensor in model.state_dict().items()}
    return {"before": before, "after": module["predict"](rows), "state": state}


if __name__ == "__main__":
    torch.set_num_threads(1)
    for job in Path(sys.argv[1]).glob("*.json"):
        try:
            found = outcome(job.with_suffix(".py"), **json.loads(job.read_text()))
        except Exception:
            found = {"error": traceback.format_exc()}
        job.with_suffix(".out").write_text(json.dumps(found))
