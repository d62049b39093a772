"""Makes Python import from a temporary copy what it would import from the checkout.

An install of the project names the checkout, in whichever environment it lives. This file
is loaded as sitecustomize, so it imports little: the copy's runs may be timed.
"""
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

CHECKOUT = os.environ["WHACKAMOLE_CHECKOUT"] + os.sep
COPY = os.environ["WHACKAMOLE_COPY"] + os.sep
ENVIRONMENT = os.path.realpath(sys.prefix) + os.sep + "lib"


def moved(path: str) -> str:
    real = os.path.realpath(path) + os.sep
    if real.startswith((ENVIRONMENT, COPY)) or not real.startswith(CHECKOUT):
        return path
    return os.path.normpath(COPY + real[len(CHECKOUT):])


def read(*parts: str) -> str:
    try:
        with open(os.path.join(*parts), encoding="utf-8") as file:
            return file.read()
    except OSError:
        return ""


def frozen_files(site: str) -> "list[str]":
    """Lists what a plain install has copied out of the checkout."""
    files = []
    for name in os.listdir(site):
        origin = read(site, name, "direct_url.json") if name.endswith(".dist-info") else ""
        if "file://" + CHECKOUT in origin.replace('"', "/").replace("%20", " ") and "editable" not in origin:
            files += [os.path.join(site, line.split(",")[0]) for line in read(site, name, "RECORD").splitlines()]
    return files


class Redirect:
    @staticmethod
    def find_spec(name: str, path: "list[str] | None" = None, target: object = None) -> "ModuleSpec | None":
        others = (f for f in sys.meta_path if f is not Redirect and hasattr(f, "find_spec"))
        spec = next(filter(None, (f.find_spec(name, path, target) for f in others)), None)
        if spec is None or not spec.has_location:
            return spec
        if spec.origin in FROZEN:
            raise ImportError(name + " is installed from another revision: install it anew in a set-up command")
        origin = moved(spec.origin)
        if origin == spec.origin:
            return spec
        if not os.path.exists(origin):
            raise ModuleNotFoundError("this revision has no module " + name, name=name)
        from importlib.util import spec_from_file_location
        return spec_from_file_location(name, origin)


sys.path[:] = [moved(entry) for entry in sys.path if entry != os.path.dirname(__file__)]
FROZEN = {file for entry in sys.path if entry.endswith("-packages") and os.path.isdir(entry) for file in frozen_files(entry)}
sys.meta_path.insert(0, Redirect)
shadowed = PathFinder.find_spec("sitecustomize")
if shadowed is not None:
    exec(shadowed.loader.get_code("sitecustomize"), {"__file__": shadowed.origin, "__name__": "sitecustomize"})
