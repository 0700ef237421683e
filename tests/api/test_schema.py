import json
import subprocess
import sys
from pathlib import Path

import pytest
import requests
from drf_spectacular.validation import validate_schema

import solvers
from tests import data

pytestmark = pytest.mark.xdist_group("server")


def test_the_schema_is_valid_and_has_each_solver_s_parameters(server):
    schema = requests.get(f"{server.url}/api/v1/schema/").json()
    validate_schema(schema)
    shapes = schema["components"]["schemas"]
    assert all(f"{name}.parameters" in shapes for name in solvers.names())
    assert shapes["cw.parameters"]["properties"]["eta"]["exclusiveMaximum"] == 1
    assert "Warning" not in server.log.read_text()


def test_schemathesis_finds_no_server_error_and_no_undescribed_answer(server, tmp_path):
    lab = server.account("fuzzed")
    dataset = lab.upload(data.mixed(60))
    run = dataset.train("scw1")
    real = {
        "datasets": lab.upload(data.mixed(60)),
        "runs": run,
        "streams": run.stream(),
        "searches": dataset.cross_validate("perceptron", folds=2),
        "predictions": run.predict_dataset(dataset),
        "comparisons": lab.compare(run, dataset.train("smo")),
    }
    (tmp_path / "schemathesis.toml").write_text(
        "".join(
            f'[[operations]]\ninclude-path-regex = "/{plural}/.id"\n'
            f'parameters = {{ "path.id" = {json.dumps(item.id)} }}\n'
            for plural, item in real.items()
        )
    )
    options = "--checks not_a_server_error,status_code_conformance,response_schema_conformance --phases fuzzing"
    options += (
        " --max-examples 12 --seed 1 --generation-database none --exclude-method DELETE --suppress-health-check all"
    )
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/api/v1/schema/", *options.split()]
    done = subprocess.run(
        [*command, "-H", f"Authorization: Bearer {lab.token}"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-6000:]
