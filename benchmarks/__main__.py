import argparse
import warnings
from pathlib import Path

from benchmarks import accuracy, checks, decisions, defaults, kernel_svm, linear, online, scale, service
from benchmarks.cases import Source

SUITES = {
    "smo": kernel_svm.smo,
    "qp": kernel_svm.qp,
    "linear": linear.coordinate_descent,
    "online": online.one_pass,
    "service": service.all_doors,
    "scale": scale.at_size,
    "checks": checks.added_time,
    "decisions": decisions.both,
    "defaults": defaults.compare,
    "accuracy": accuracy.against_boosting,
}

parser = argparse.ArgumentParser("python -m benchmarks", description="Prints Markdown tables.")
parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; all but the last two if none is given")
parser.add_argument("--data", type=Path, help="NAME.csv.gz public sets; for accuracy, folders of tables")
parser.add_argument("--seed", type=int, default=0, help="for generated data and row order")
parser.add_argument("--case", default="", help="only the cases whose name holds this")
arguments = parser.parse_args()
if unknown := set(arguments.suites) - SUITES.keys():
    parser.error(f"no suite called {unknown.pop()}")
warnings.simplefilter("ignore")
for suite in arguments.suites or list(SUITES)[:-2]:
    SUITES[suite](Source(arguments.data, arguments.seed, arguments.case))
