"""The page is checked against the calls that Python declares."""

import subprocess
import sys

from support.data import ROOT
from support.typescript import check_types

DECLARATIONS = ROOT / "web/calls.d.ts"
# tsc fails on a @ts-expect-error that is followed by no error.
PAGE = """
import { call } from "%s";

const [voice] = await call("voices");
await call("rename_voice", { name: voice.name, newName: "Ann" });
await call("import_voice", {}, new File([], "a.voice"));
await call("watch_projects", { onEvent: (change) => change.drop[0].toFixed() });

// @ts-expect-error: there is no such call
await call("voicez");
// @ts-expect-error: there is no such option
await call("remove_voice", { name: "Ann", canRestor: true });
// @ts-expect-error: there is no such speech option
await call("speak", { text: "Hello.", sped: 2 });
// @ts-expect-error: an option is missing
await call("rename_voice", { name: "Ann" });
// @ts-expect-error: an option has the wrong type
await call("remove_segment", { project: "a", segment: "1" });
// @ts-expect-error: the file is missing
await call("import_voice", {});
// @ts-expect-error: the reply has no such field
voice.title;
// @ts-expect-error: the event has no such field
await call("watch_projects", { onEvent: (change) => change.dropped });
"""


def test_the_declarations_are_up_to_date(tmp_path):
    # In a process of its own, because the script stands in for the browser's modules.
    subprocess.run([sys.executable, ROOT / "scripts/write_calls.py", tmp_path / "calls.d.ts"], check=True)
    assert DECLARATIONS.read_text("utf-8") == (tmp_path / "calls.d.ts").read_text("utf-8"), "run scripts/write_calls.py"


def test_a_wrong_name_option_or_field_fails_tsc(tmp_path):
    (tmp_path / "page.mts").write_text(PAGE % (ROOT / "web/ui/shared/state.js").as_posix())
    check_types(tmp_path / "page.mts", "--allowJs")
