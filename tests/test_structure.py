import subprocess
import sys
from graphlib import TopologicalSorter

import grimp
import nlgc
from nlgc.compiler.realize.scope import Value, Variable
from nlgc.compiler.spec.bundle import CheckSettings, GenerateSettings, PromptSettings
from nlgc.compiler.spec.sandbox import ATTRIBUTES


def test_no_module_imports_itself_by_any_chain():
    """import-linter compares siblings only, so it misses a cycle through a package's `__init__`."""
    graph = grimp.build_graph("nlgc", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 100


def test_the_package_gives_its_api_and_imports_it_late():
    assert all(getattr(nlgc, name) for name in nlgc.__all__)
    program = "import sys, nlgc; nlgc.__version__; assert 'pydantic' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_a_generator_shows_only_what_is_meant_for_users():
    public = {name for name in dir(nlgc.Generator) if not name.startswith("_")}
    assert public == {"generate", "generate_many", "verify", "name", "phrasebook", "judge"}


def test_the_typed_settings_are_those_of_a_spec():
    blocks = (PromptSettings, GenerateSettings, CheckSettings)
    assert {*nlgc.Settings.__annotations__} == {"rank", *(name for block in blocks for name in block.model_fields)}


def test_templates_may_name_just_the_attributes_that_variables_have():
    assert {*ATTRIBUTES} == {name for kind in (Value, Variable) for name in vars(kind) if not name.startswith("_")}
