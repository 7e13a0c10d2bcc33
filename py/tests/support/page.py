"""Works the studio's page as a person would."""

from base64 import b64encode

from playwright.sync_api import expect


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def choose(page, label, path):
    with page.expect_file_chooser() as chooser:
        button(page, label).click()
    chooser.value.set_files(path)


def drop(page, name, content, *paths):
    files = [(name, content), *((path.name, path.read_bytes()) for path in paths)]
    page.evaluate(
        """(files) => {
            const dataTransfer = new DataTransfer();
            for (const [name, text] of files)
                dataTransfer.items.add(new File([Uint8Array.from(atob(text), (letter) => letter.charCodeAt())], name));
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
        }""",
        [[name, b64encode(content).decode()] for name, content in files],
    )


def problems(page):
    return " ".join(page.get_by_role("alert").all_inner_texts())


def settled(page):
    """Waits until no job has run for a moment, since one may start the next, and gives what went wrong."""
    page.wait_for_function(
        """() => {
            const isBusy = document.querySelector(".job") || document.body.innerText.includes("Opening the project");
            window.idleSince = isBusy ? 0 : window.idleSince || performance.now();
            return window.idleSince && performance.now() - window.idleSince > 300 && delete window.idleSince;
        }""",
        polling=50,
    )
    return problems(page)


def run(page, name):
    button(page, name).click()
    return settled(page)


def say(page, text, voice="model:piper-ljspeech"):
    open_tab(page, "Speak")
    page.get_by_label("Voice").select_option(voice)
    page.get_by_label("Text").fill(text)
    return run(page, "Speak")


def downloads(page, name, count=1):
    """Presses a button, and gives the paths of the files that it saves, by their names."""
    saved = []

    def keep(download):
        saved.append(download)

    page.on("download", keep)
    with page.expect_download(lambda _: len(saved) >= count):
        button(page, name).click()
    page.remove_listener("download", keep)
    expect(page.locator(".job")).to_have_count(0)
    return {download.suggested_filename: download.path() for download in saved}
