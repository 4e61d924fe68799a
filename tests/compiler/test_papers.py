"""The representations that the two papers print, from specs that match them."""

import pytest
from nlgc.compiler.explanation import explain

WEATHER = """
domain w
slot temp_low: number  { text name "low temperature"  delex }
slot temp_high: number { text name "high temperature"  delex }
slot condition: enum open { text value }
slot weekday: text { delex }
slot date_time { colloquial?, weekday?  text template "{{ colloquial }} {{ 'on ' ~ weekday if weekday }}" }
slot wind_speed: number
act inform
relation contrast { join "but" }
"""

GAMES = """
domain g
slot name: text
slot rating: enum { excellent }
slot developer: text
slot esrb: enum { "M (for Mature)" }
slot has_multiplayer: bool { yes "multiplayer" }
slot available_on_steam: bool { yes "Steam" }
act give_opinion
act suggest { define "A question."  starter "I suggest"  request "Can you suggest a game" }
example suggest(name=Moles, available_on_steam=yes) -> "Do you like Steam games, such as Moles?"
prompt { shots 1 }
"""


def test_heidari_table_1(build):
    domain = build(WEATHER)
    mr = domain.read(
        "INFORM_1[temp_low[20] temp_high[45] date_time[colloquial[next weekend]]] CONTRAST_1["
        "INFORM_2[condition[sun] date_time[weekday[Saturday]]] INFORM_3[condition[rain] date_time[weekday[Sunday]]]]"
    )
    forms = explain(domain, mr)
    assert forms["textualized"] == (
        "inform low temperature 20, high temperature 45, next weekend. inform sun, on Saturday but inform rain, on Sunday."
    )
    assert forms["delexicalized"] == (
        "inform low temperature temp_low_1, high temperature temp_high_1, next weekend. "
        "inform sun, on weekday_1 but inform rain, on weekday_2."
    )


def test_the_default_scheme_is_the_name_without_underscores(build):
    domain = build(WEATHER)
    assert explain(domain, domain.read("inform(wind_speed=9)"))["textualized"] == "inform wind speed 9."


def test_ramirez_pseudo_references(build):
    domain = build(GAMES)
    mr = domain.read(
        "give_opinion(name[Moles: Deep], rating[excellent], developer[Dig], esrb[M (for Mature)], has_multiplayer[no])"
    )
    assert explain(domain, mr)["pseudo_reference"] == "Moles: Deep excellent Dig M for Mature no multiplayer"


DATA = "suggest = yes | name = Moles | available_on_steam = yes"
ANSWER = "Do you like Steam games, such as Moles?"


@pytest.mark.parametrize(
    ("style", "shot"),
    [
        (
            "tst_vanilla",
            f'Here is a text: "Moles Steam". Here is a rewrite of the text which is a suggest dialogue act: "{ANSWER}"\n',
        ),
        ("tst_dialogue", f'Here is a text: "Moles Steam". Rewrite it to be a suggest dialogue act: "{ANSWER}"\n'),
        ("tst_paraphrase", f'Here is a text: "I suggest Moles Steam". Here is a paraphrase of the text: "{ANSWER}"\n'),
        (
            "definitional_top",
            f"Description of <suggest>: A question.\nData: {DATA}.\nData to Text for <suggest>: {ANSWER}\n\n",
        ),
        (
            "definitional_each",
            f"Description of <suggest>: A question.\nData: {DATA}.\nData to Text for <suggest>: {ANSWER}\n\n",
        ),
        ("paraphrase", f"I suggest Moles Steam.\n{ANSWER}\n\n"),
        ("dialogic", f"Can you suggest a game Moles Steam?\n{ANSWER}\n\n"),
        ("pseudo", f"Suggest Moles Steam.\n{ANSWER}\n\n"),
        ("s2s", f"{DATA}.\n{ANSWER}\n\n"),
    ],
)
def test_ramirez_prompt_forms(build, style, shot):
    domain = build(GAMES)
    prompter = domain.prompter_with(domain.bundle.prompt.model_copy(update={"style": style}))
    prompt = prompter.prompt(prompter.shapes.of(domain.read("suggest(name=Voles)")))
    assert prompt.prefix == shot
    assert "Voles" in prompt.suffix
    assert ("Description" in prompt.suffix) == (style == "definitional_each")
