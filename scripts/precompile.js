/**
 * Replaces the Python that every start-up imports with its bytecode, since compiling it is half of that start-up.
 * Only Pyodide's own Python can write such bytecode. scripts/vendor.py runs this beside its copy of Pyodide.
 *
 *     node precompile.js VENDOR_FOLDER PACKAGE_FOLDER MODULE...
 */
import { loadPyodide } from "pyodide";

const [vendor, engine, ...modules] = process.argv.slice(2);
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/vendor", vendor);
pyodide.mountNodeFS("/engine", engine);
pyodide.globals.set("modules", modules.join(" "));
pyodide.runPython(`
import contextlib, importlib.util, marshal, pathlib, py_compile, site, sys, zipfile

LIBRARIES, PACKAGES = "/vendor/libraries.zip", site.getsitepackages()[0]
CHECKED = py_compile.PycInvalidationMode.CHECKED_HASH
zipfile.ZipFile(LIBRARIES).extractall(PACKAGES)
for name in modules.split():
    with contextlib.suppress(ImportError):  # some are the native host's, or are installed on first use
        importlib.import_module(name)
imported = {getattr(module, "__file__", None) for module in list(sys.modules.values())}

for path, root in ((LIBRARIES, PACKAGES), ("/vendor/pyodide/python_stdlib.zip", next(filter(zipfile.is_zipfile, sys.path)))):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            if name.endswith(".py") and f"{root}/{name}" in imported:
                code = compile(data, f"{root}/{name}", "exec", dont_inherit=True)
                name, data = f"{name}c", importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code)
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)

# The engine keeps its source, and Python checks this against that, so an edit in a checkout needs no new build.
with zipfile.ZipFile("/vendor/bytecode.zip", "w") as archive:
    for source in sorted(pathlib.Path("/engine").rglob("*.py")):
        name = f"vocoloco/{source.relative_to('/engine')}"
        if "native" not in source.parts:
            py_compile.compile(source, "/tmp/code", name, doraise=True, invalidation_mode=CHECKED)
            cached = zipfile.ZipInfo(importlib.util.cache_from_source(name))
            archive.writestr(cached, pathlib.Path("/tmp/code").read_bytes(), zipfile.ZIP_DEFLATED)
`);
