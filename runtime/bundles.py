"""A bundle on disk: JSON that the runtime loads, and text that shows what it will do."""

import json
from pathlib import Path

from pydantic import ValidationError

from ..compiler.domain import Domain
from ..compiler.spec.bundle import BUNDLE_FORMAT, Bundle
from ..compiler.spec.comparisons import find_value_tests
from ..dsl.diagnostics import Span, fault
from ..dsl.mr import write_mr
from .files import read_text, write_text

_MAIN = "bundle.json"
_PARTS = {
    "ranker.json": ("ranker",),
    "rules.json": ("slots", "acts", "relations", "phrases"),
    "checks.json": ("check", "allow", "ban", "words", "tests"),
    "prompts.json": ("prompt", "styles", "examples"),
}


def bundle_files(bundle: Bundle) -> dict[str, str]:
    """Each file of the bundle's folder, by its relative path. The same spec always gives the same bytes."""
    rest = bundle.model_dump(mode="json", exclude_defaults=True)
    # Settings are written in full, so that a later change of a default can't change a compiled bundle.
    rest |= bundle.model_dump(mode="json", include={"format", "language", "policy", "prompt", "generate", "check"})
    parts = {name: {key: rest.pop(key) for key in keys if key in rest} for name, keys in _PARTS.items()}
    files = {
        name: json.dumps(part, indent=1, ensure_ascii=False) + "\n" for name, part in {_MAIN: rest, **parts}.items()
    }
    return files | _views(Domain(bundle))


def _views(domain: Domain) -> dict[str, str]:
    from ..compiler.prompts import kind_of
    from ..compiler.realize.textualize import pseudo_reference, textualize

    sampler, prompter = domain.sampler(), domain.prompter
    mrs = [example.mr for example in reversed(domain.examples)] + [sampler.arbitrary(act) for act in domain.bundle.acts]
    views, lines, kinds = {}, [], set()
    for mr in mrs:
        if (kind := kind_of(mr)) not in kinds:
            kinds.add(kind)
            name = "+".join(sorted(kind.acts))[:200] + (".tree" if kind.is_tree else "")
            views[f"prompts/{name}.txt"] = prompter.prompt(domain.shapes.for_models(domain.shapes.of(mr))).text + "\n"
            lines.append(
                f"MR:               {write_mr(mr)}\npseudo-reference: {pseudo_reference(domain.values, mr)}\n"
                f"textualized:      {textualize(domain.values, mr)}\ntemplate:         {domain.template(mr)}\n"
            )
    return views | {"pseudo-references.txt": "\n".join(lines)}


def write_bundle(bundle: Bundle, folder: Path) -> None:
    files = bundle_files(bundle)
    ours = (folder / _MAIN).exists()
    if not ours and (taken := next((name for name in files if (folder / name).exists()), None)):
        raise fault(
            "cannot-write", f"`{folder}` is not a bundle, and already holds `{taken}`", hint="choose another folder"
        )
    for name, text in files.items():
        write_text(folder / name, text)
    for view in (folder / "prompts").glob("*.txt") if ours else ():
        if f"prompts/{view.name}" not in files:
            view.unlink()


def read_bundle(folder: Path) -> Bundle:
    if not (folder / _MAIN).exists():
        raise fault("bad-bundle", f"`{folder}` is not a bundle: it has no {_MAIN}", hint="`nlgc compile` writes one")
    fields = _read_part(folder / _MAIN)
    if fields.get("format") != BUNDLE_FORMAT:
        message = f"this bundle has format {fields.get('format')}, and this nlgc reads format {BUNDLE_FORMAT}"
        raise fault("newer-format", message, Span(str(folder / _MAIN)), "upgrade nlgc, or compile the spec again")
    for name in _PARTS:
        fields |= _read_part(folder / name)
    try:
        bundle = Bundle.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        message = f"`{'.'.join(map(str, problem['loc']))}`: {problem['msg']}"
        raise fault("bad-bundle", message, Span(str(folder)), "compile the spec again") from None
    bundle.value_tests = find_value_tests(bundle)
    return bundle


def _read_part(path: Path) -> dict[str, object]:
    try:
        return dict(json.loads(read_text(path)))
    except (ValueError, TypeError, RecursionError) as error:
        span = Span(str(path), getattr(error, "lineno", 0))
        raise fault("bad-bundle", "this file is damaged", span, "compile the spec again") from None
