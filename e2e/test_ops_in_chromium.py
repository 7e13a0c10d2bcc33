import shutil
from pathlib import Path

import pytest

from op_cases.cases import CASES
from op_cases.settings import CANDIDATES, cases_for
from support.data import DATA


@pytest.fixture(scope="module")
def page(visit, server, tmp_path_factory):
    archive = shutil.make_archive(tmp_path_factory.mktemp("cases") / "op_cases", "zip", DATA.parent, "op_cases")
    with visit(server, worker=Path(__file__).with_name("ops-worker.js")) as opened:
        opened.page.context.route("**/op_cases.zip", lambda route: route.fulfill(path=archive))
        yield opened.page


def run(page, variants, name):
    return page.evaluate("(given) => ask(given)", [variants, name])


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("variants", ["hardware", "software"])
def test_op_matches_its_reference(page, variants, name):
    assert run(page, variants, name) == "passed"


@pytest.mark.slow
@pytest.mark.parametrize("candidate", CANDIDATES)
def test_a_candidate_matches_the_references(page, candidate):
    outcomes = {run(page, candidate, name) for name in cases_for(candidate)}
    if outcomes == {"unsupported"}:
        pytest.skip("this adapter lacks what it needs; test_variants.py runs it on Dawn")
    assert outcomes == {"passed"}
