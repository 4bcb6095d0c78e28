import os
import shutil

import httpx
import pytest

from tests.helpers import ROOT, array, encoded, envelope, group
from zarr_metadata import ZarrV2ArrayMetadata


def test_the_service(service):
    with httpx.Client(base_url=service, trust_env=False) as client:
        bug = array(dimension_names=None)
        assert client.post("/nodes", json=bug).status_code == 422
        report = client.post("/upload", files={"file": encoded(bug)}).json()
        assert report["problems"][0]["repairable"]
        assert client.post("/repair", json=bug).json()["document"] == array()
        as_json = {"content-type": "application/json"}
        assert not client.post("/repair", content=b"{", headers=as_json).json()["report"]["valid"]
        holder = group(consolidated_metadata=envelope({"a": array(shape=0)}))
        assert not client.post("/validate", json=holder).json()["valid"]
        assert client.post("/repair", json=holder).json()["document"] is None
        assert client.get("/schema").json()["title"] == "ZarrV3NodeMetadata"
        old = {"zarr_format": 2, "attributes": {"a": 1}}
        assert client.post("/nodes", json=old).json() == old
        zarray = ZarrV2ArrayMetadata.create_default(attributes={"a": 1}).to_json()
        repaired = client.post("/repair", json=zarray | {"fill_value": "7"}).json()["document"]
        assert (repaired["fill_value"], repaired["attributes"]) == (7, {"a": 1})


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page(service, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    markup = '<img src="data:," onerror="document.title=1">'
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=quiet
        ).new_page()
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(service)
        page.fill("#text", encoded(array(fill_value=markup), indent=2).decode())
        page.click("#check")
        expect(page.locator("#verdict")).to_have_text("1 problem")
        expect(page.locator(".line:has(+ .problem)")).to_contain_text('"fill_value": "<img')
        assert page.locator("img").count() == 0
        dropped = page.evaluate_handle(
            "text => { const d = new DataTransfer(); d.items.add(new File([text], 'zarr.json')); return d }",
            (ROOT / "examples/broken/zarr.json").read_text(),
        )
        page.dispatch_event("body", "drop", {"dataTransfer": dropped})
        expect(page.locator("mark")).to_have_text(['"flaot32"', "11", "null"])
        page.screenshot(path=os.environ.get("SCREENSHOT", tmp_path / "page.png"))
        assert all(url.startswith(service) for url in requested)
