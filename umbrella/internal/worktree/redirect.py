"""Makes Python import from a temporary copy what it would import from the checkout.

An editable install names the checkout, in whichever environment it lives. This file is
loaded as sitecustomize, after the environment's own settings.
"""
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType
from typing import Optional, Sequence

CHECKOUT = os.environ["WHACKAMOLE_CHECKOUT"] + os.sep
COPY = os.environ["WHACKAMOLE_COPY"] + os.sep


def moved(path: str) -> str:
    real = os.path.realpath(path) + os.sep
    installed = real.startswith(os.path.realpath(sys.prefix) + os.sep + "lib")
    if installed or real.startswith(COPY) or not real.startswith(CHECKOUT):
        return path
    return os.path.normpath(COPY + real[len(CHECKOUT):])


class Redirect:
    @staticmethod
    def find_spec(
        name: str, path: Optional[Sequence[str]] = None, target: Optional[ModuleType] = None
    ) -> Optional[ModuleSpec]:
        others = (f for f in sys.meta_path if f is not Redirect and hasattr(f, "find_spec"))
        spec = next(filter(None, (f.find_spec(name, path, target) for f in others)), None)
        if spec is None or not spec.has_location or moved(spec.origin) == spec.origin:
            return spec
        if not os.path.exists(moved(spec.origin)):
            raise ModuleNotFoundError("this revision has no module " + name, name=name)
        return spec_from_file_location(name, moved(spec.origin))


sys.path[:] = [moved(entry) for entry in sys.path if entry != os.path.dirname(__file__)]
sys.meta_path.insert(0, Redirect)
shadowed = PathFinder.find_spec("sitecustomize")
if shadowed is not None:
    shadowed.loader.exec_module(module_from_spec(shadowed))
