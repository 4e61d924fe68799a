"""The compiled form of a spec: typed data that runs without its source."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

BUNDLE_FORMAT = 1
SPEC_FORMAT = 1

Policy = Literal["template", "approved", "checked"]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Condition(Part):
    name: str
    negated: bool = False
    equals: str | None = None
    like: str | None = None


class Say(Part):
    template: str
    when: list[list[Condition]] = []  # every clause must hold, and a clause holds if any of its conditions does


class ValueTest(Part):
    """Something that a condition or a template asks about the values of the slots called `slot`.

    With neither `any_of` nor an `operator`, it only asks whether the slot is there.
    """

    slot: str
    any_of: list[Condition] = []  # as in `when day = today or day like "to*"`
    operator: str = ""  # as in `{% if stock < 3 %}`
    constants: list[str | float] = []  # the test holds if the comparison with any of them does
    other: str = ""  # the slot that it is compared with, in place of constants


class EnumValue(Part):
    phrases: list[str] = []  # the first is the one that nlgc writes
    cues: list[str] = []
    allow: list[str] = []
    says: list[Say] = []
    negates: list[str] = []
    silent: bool = False
    optional_mention: bool = False


class Slot(Part):
    name: str
    type: Literal["text", "number", "bool", "enum", "nested"] = "text"
    form: Literal["", "money", "date", "time", "identifier", "verbatim"] = ""  # a text with one right written form
    format: str = ""
    currency: str = ""
    texts: dict[str, str] = {}  # of a verbatim slot, by name
    is_list: bool = False
    open: bool = False
    negated: bool = False
    scheme: Literal["default", "value", "name", "template"] = "default"
    label: str = ""
    text_template: str = ""
    delex: bool = False
    sensitive: bool = False
    silent: bool = False
    optional_mention: bool = False
    needs_cue: bool = False
    shared: bool = False
    ordinal: bool = False
    loose: bool = False
    frame: str = ""
    cues: list[str] = []
    allow: list[str] = []
    says: list[Say] = []
    ask: str = ""
    yes: list[str] = []
    no: list[str] = []
    unit: list[str] = []
    samples: list[str] = []
    values: dict[str, EnumValue] = {}
    classes: dict[str, list[str]] = {}
    children: dict[str, bool] = {}  # name: whether it is required


class Act(Part):
    name: str
    text: str = ""
    define: str = ""
    starter: str = ""
    request: str = ""
    slots: dict[str, bool] | None = None  # name: whether it is required; None takes any slot
    says: list[Say] = []
    closing: str = ""
    join: str = ""
    cues: list[str] = []
    allow: list[str] = []
    act_class: str = ""
    mood: Literal["question", "statement", "any"] | None = None
    denies: bool = False
    merges: bool = False
    ordered: bool = False
    # A slot that is not yet true while this act asks about it, and the slot that it is read as.
    defers: dict[str, str] = {}
    policy: Policy | None = None


class Relation(Part):
    name: str
    join: str = ""
    allow: list[str] = []


class Example(Part):
    mr: str
    text: str
    query: str | None = None


class SpecTest(Part):
    """One line of a `test` block. `expect` is the exact template answer."""

    test: str
    mr: str
    query: str | None = None
    verdict: Literal["accept", "reject", "expect"]
    text: str


class Style(Part):
    header: str = ""
    request: str
    close: str = ""
    separator: str = "\n"


class PromptSettings(Part):
    style: str = "textualized"
    shots: int = Field(default=10, ge=0, le=200)
    chat: bool = False
    query: bool = False
    placeholders: Literal["samples", "names", "none"] = "samples"


class GenerateSettings(Part):
    model: str = "HuggingFaceTB/SmolLM2-360M-Instruct"
    candidates: int = Field(default=30, ge=1, le=1000)
    wave: int = Field(default=4, ge=1, le=1000)
    caution: Literal["auto", "on", "off"] = "auto"
    enough: int = Field(default=1, ge=1, le=1000)
    temperature: float = Field(default=0.7, ge=0, le=5)
    top_p: float = Field(default=1.0, gt=0, le=1)
    max_tokens: int | None = Field(default=None, ge=1, le=4096)
    fluency_model: str | None = None
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"


class CheckSettings(Part):
    max_words: int | None = Field(default=None, ge=1)
    max_characters: int | None = Field(default=None, ge=1)
    vocabulary: Literal["open", "closed"] = "open"
    phrasing: Literal["free", "attested"] = "free"
    act_classifier: str = "light"
    acceptability: str = "none"
    reconstruction: bool = False


class RankStep(Part):
    """Candidates are compared on the product of `scorers`; those within `tolerance` of the best go on."""

    scorers: list[str]
    tolerance: float = Field(default=0, ge=0)


class Ranker(Part):
    name: str
    steps: list[RankStep]


class Words(Part):
    """The words of a language. `domains/std/en.nlg` explains each list."""

    function: list[str] = []
    neutral: list[str] = []
    negators: list[str] = []
    idioms: list[str] = []
    dontcare: list[str] = []
    unknown: list[str] = []
    articles: list[str] = []
    determiners: list[str] = []
    prepositions: list[str] = []
    auxiliaries: list[str] = []
    marked: list[str] = []
    bounds: list[str] = []
    persons: list[str] = []
    linkers: list[str] = []
    relatives: list[str] = []  # format 1 has it; nothing reads it
    subjects: list[str] = []
    conjunctions: list[str] = []
    alternatives: list[str] = []
    additives: list[str] = []
    contrasts: list[str] = []
    dangling: list[str] = []
    never: list[str] = []
    capitalized: list[str] = []
    true: list[str] = []
    false: list[str] = []
    numbers: list[str] = []
    derived: list[str] = []
    spellings: list[str] = []
    clitics: list[str] = []
    stems: list[str] = []
    plurals: list[str] = []
    participles: list[str] = []
    ordinals: list[str] = []
    indefinite: list[str] = []
    vowel_starts: list[str] = []
    consonant_starts: list[str] = []
    vowel_letters: list[str] = []
    vowel_numbers: list[str] = []


class Bundle(Part):
    format: int = BUNDLE_FORMAT
    domain: str
    language: str = "en"
    locale: str = ""  # for money, dates, times and decimal marks; by default, the language's
    policy: Policy = "checked"
    prompt: PromptSettings = Field(default_factory=PromptSettings)
    generate: GenerateSettings = Field(default_factory=GenerateSettings)
    check: CheckSettings = Field(default_factory=CheckSettings)
    ranker: Ranker
    slots: dict[str, Slot] = {}
    acts: dict[str, Act] = {}
    relations: dict[str, Relation] = {}
    phrases: dict[str, str] = {}
    styles: dict[str, Style] = {}
    allow: list[str] = []
    ban: list[str] = []
    words: Words = Field(default_factory=Words)
    examples: list[Example] = []
    responses: dict[str, str] = {}  # a Rasa response name, and its MR with `$name` for each tracker slot
    tests: list[SpecTest] = []
    value_tests: list[ValueTest] = Field(default=[], exclude=True)  # not stored: they follow from the templates

    def child(self, parent: Slot | None, name: str) -> Slot:
        """The rules for slot `name`: `parent.name` if that is declared."""
        return (parent and self.slots.get(f"{parent.name}.{name}")) or self.slots[name]
