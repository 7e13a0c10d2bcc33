"""Choosing between the speech models in the page. Their weights are random."""

import pytest
from playwright.sync_api import expect

from support.data import DATA
from support.page import button, drop, open_tab, run, say
from support.server import serving

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tab(visit, random_model, tmp_path_factory):
    models = tmp_path_factory.mktemp("speakers")
    (models / "voxcpm-1.5").symlink_to(random_model("voxcpm-small"))
    (models / "own-higgs").symlink_to(random_model("higgs-small"))
    with serving("--models", models) as url, visit(url, "picker") as opened:
        yield opened


@pytest.fixture(scope="module")
def with_voice(tab):
    drop(tab.page, "a.voice", (DATA / "studio-v1" / "sample.voice").read_bytes())
    button(tab.page, "Speak with it").click()
    return tab


def test_each_model_offers_its_own_controls(with_voice):
    page = with_voice.page
    expect(page.get_by_label("Model", exact=True)).to_have_value("omnivoice")
    for model, languages, has_quality, has_tags in (
        ("voxcpm-1.5", "Chinese and English", 1, 0),
        ("own-higgs", "languages", 0, 1),
    ):
        page.get_by_label("Model", exact=True).select_option(model)
        expect(page.get_by_text(f"{model} is a download")).to_contain_text(languages)
        expect(page.get_by_label("Quality")).to_have_count(has_quality)
        expect(page.get_by_role("option", name="anger")).to_have_count(has_tags)
    with_voice.assert_private()
    assert with_voice.errors == []


@pytest.mark.parametrize("model", ["voxcpm-1.5", "own-higgs"])
def test_each_model_speaks_with_a_saved_voice(with_voice, model):
    page = with_voice.page
    page.get_by_label("Text").fill("Oh.")
    page.get_by_label("Model", exact=True).select_option(model)
    assert run(page, "Speak") == ""
    expect(page.locator(".item .state")).to_contain_text(" s")
    with_voice.assert_private()
    assert with_voice.errors == []


def test_restrictive_terms_come_before_any_download(tab):
    page, asked = tab.page, []

    def refuse(route):
        asked.append(route.request.url)
        route.fulfill(status=403, headers={"Access-Control-Allow-Origin": "*"})

    page.context.route("https://huggingface.co/**", refuse)
    assert "Accept these terms first" in say(page, "Oh.", "model:higgs-v3")
    open_tab(page, "Models")
    card = page.get_by_role("region", name="higgs-v3")
    expect(card).to_contain_text("4.5 GB of GPU memory")
    expect(card).to_contain_text("research and personal use only")
    expect(button(card, "Download")).to_be_disabled()
    assert asked == []
    button(card, "I accept these terms").click()
    button(card, "Download").click()
    expect(page.get_by_role("alert")).to_contain_text("HTTP 403")
    assert asked[0].endswith("/LICENSE")
