"""Money, dates, times, identifiers and verbatim text, and a second language."""

from datetime import date, time
from decimal import Decimal
from random import Random

import pytest
from nlgc.compiler.explanation import explain
from nlgc.dsl.diagnostics import NlgcError
from nlgc.runtime import load
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.specs import shipped_domains

SPEC = """domain till
{locale}
slot total: money {{ currency USD  say "{{{{ value }}}}" }}
slot abroad: money {{ say "{{{{ value }}}}" }}
slot day: date {{ say "{{{{ value }}}}" }}
slot hour: time {{ say "{{{{ value }}}}" }}
slot code: identifier {{ say "{{{{ value }}}}" }}
slot terms: verbatim
act tell {{ say "It is {{{{ rest }}}}." }}
act disclose {{ slots terms }}
"""


def prompt_of(generator, mr, query=None):
    domain = runtime_of(generator).domain
    return explain(domain, domain.read(mr), query)["prompt"]


@pytest.fixture
def opened(tmp_path):
    def open_spec(text=None, locale=""):
        (path := tmp_path / "till.nlg").write_text(text or SPEC.format(locale=locale))
        return load(path, cache=False)

    return open_spec


@pytest.fixture(scope="module")
def bank():
    return load(shipped_domains()["bank"], cache=False)


def said(generator, **slots):
    answer = generator.generate({"tell": slots}, via="template").text
    assert generator.verify({"tell": slots}, answer).ok
    return answer.removeprefix("It is ").removesuffix(".")


@pytest.mark.parametrize(
    ("slot", "value", "expected"),
    [
        ("total", "12.50", "$12.50"),
        ("total", 12.5, "$12.50"),
        ("total", Decimal("1234567.891"), "$1,234,567.891"),
        ("total", "999999999999999999.99", "$999,999,999,999,999,999.99"),
        ("total", 0, "$0.00"),
        ("total", "-0.00", "$0.00"),
        ("total", "-$3", "-$3.00"),
        ("total", "$1,200", "$1,200.00"),
        ("total", "eur 5", "€5.00"),
        ("abroad", "1200 JPY", "¥1,200"),
        ("abroad", "7.25 CAD", "CA$7.25"),
        ("day", "2027-01-05", "January 5, 2027"),
        ("day", "2027/1/5", "January 5, 2027"),
        ("day", date(2028, 2, 29), "February 29, 2028"),
        ("day", "2027-01-05T00:00:00", "January 5, 2027"),
        ("hour", "0:05", "12:05 AM"),
        ("hour", time(14, 30), "2:30 PM"),
        ("hour", "14:30:15", "2:30:15 PM"),
        ("code", "0042", "0042"),
        ("code", "ab-007/X", "ab-007/X"),
    ],
)
def test_a_value_is_written_in_its_form(opened, slot, value, expected):
    assert said(opened(), **{slot: value}) == expected


def test_the_locale_decides_the_form(opened):
    assert said(opened(locale="locale en-GB"), day="2027-01-05", hour="14:30") == "5 January 2027 and 14:30"


@pytest.mark.parametrize(
    ("slot", "value"),
    [
        *(("total", text) for text in ("12,50", "1.234,50", "12 dollars", "1e3", "--5", "5 ABC", "€5", "0,500")),
        ("abroad", "5"),
        *(("day", text) for text in ("01/05/2027", "2027-02-30", "2027-01-05T10:00", "tomorrow")),
        *(("hour", text) for text in ("24:00", "2:30 PM", "14:30+02:00", "1430")),
    ],
)
def test_a_value_that_could_be_misread_is_refused(opened, slot, value):
    with pytest.raises(NlgcError, match=f"slot `{slot}` takes"):
        opened().generate({"tell": {slot: value}}, via="template")


@pytest.mark.parametrize(
    ("slot", "value", "wrong"),
    [
        *(("total", "1234.5", text) for text in ("$1234.50", "$1,234.5", "-$1,234.50", "€1,234.50", "1,234.50")),
        ("total", "-5", "$5.00"),
        *(("code", "TX-0042", text) for text in ("tx-0042", "TX 0042", "TX-42", "A-TX-0042", "TX-0042-1")),
        *(("day", "2027-01-05", text) for text in ("May 1, 2027", "January 5", "2027-01-05")),
        *(("hour", "15:00", text) for text in ("3 PM", "3:00 AM", "15:00")),
    ],
)
def test_only_the_exact_form_passes(opened, slot, value, wrong):
    assert not opened().verify({"tell": {slot: value}}, f"It is {wrong}.").ok


@pytest.mark.parametrize(
    ("declaration", "why"),
    [
        ('date { format "YYYY-MM-dd" }', "year of the week"),
        ('date { format "dd/mm/y" }', "can't write"),
        ("time { format long }", "time zone"),
        ('money { format "0.0E0" }', "loses digits"),
        ("money { currency EURO }", "not a currency"),
        ('date { sample "soon" }', "takes a date"),
        ("text { currency EUR }", "is for money"),
    ],
)
def test_a_misleading_declaration_is_refused(opened, declaration, why):
    with pytest.raises(NlgcError, match=why):
        opened(f"domain till\nslot it: {declaration}\nact tell")


@pytest.mark.parametrize("terms", ["Rates  vary,\nas {{ 7*7 }} do!", "no a orange . Not on $5", "Is it 2.5% (APR)?"])
def test_verbatim_text_ends_the_answer_unchanged(opened, terms):
    generator, mr = opened(), {"tell": {"terms": terms, "total": 5}}
    assert generator.generate(mr, via="template").text == f"It is $5.00. {terms}"
    assert generator.generate({"disclose": {"terms": terms}}, via="template").text == terms
    assert generator.verify(mr, f"It is $5.00. {terms}").ok
    for wrong in (
        f"{terms} It is $5.00.",
        f"It is $5.00, and {terms}",
        f"It is $5.00. {terms.swapcase()}",
        "It is $5.00.",
    ):
        assert not generator.verify(mr, wrong).ok
    assert terms[:5] not in prompt_of(generator, mr)


def test_an_approved_sentence_takes_other_values_and_stores_none(tmp_path):
    (spec := tmp_path / "bank.nlg").write_text(shipped_domains()["bank"].read_text())
    generator = load(spec, cache=False)
    mr = "transfer(status=sent, amount={}, payee={}, date={}, notice={})"
    text = "Done: $8,191.30 went to Ida Voss on June 9, 2031. A transfer cannot be undone once it is sent."
    generator.phrasebook.approve(mr.format("8191.3", "Ida Voss", "2031-06-09", "final"), text, extend=True)
    answer = generator.generate(mr.format("7 EUR", "Al", "2030-01-02", "pending_items"))
    assert answer.text == "Done: €7.00 went to Al on January 2, 2030. Pending items are not included."
    assert not any(secret in (tmp_path / "bank.phrasebook.jsonl").read_text() for secret in ("191", "Ida", "2031"))


@pytest.mark.parametrize(
    "text",
    [
        "Your transfer of $2.00 to Ida was sent. The fee is $90.00.",
        "Your transfer of $90.00 to Ida failed. The fee is $2.00.",
        "Your transfer of $90.00 to Ida was not sent. The fee is $2.00.",
        "Your transfer of $90.00 from Ida was sent. The fee is $2.00.",
    ],
)
def test_a_false_confirmation_is_refused(bank, text):
    mr = "transfer(status=sent, amount=90, payee=Ida, fee=2)"
    assert bank.verify(mr, "Your transfer of $90.00 to Ida was sent. The fee is $2.00.").ok
    assert not bank.verify(mr, text).ok


def test_confirmations_never_reach_a_model(bank):
    for mr in ("confirm(amount=5, payee=Ida)", "transfer(status=sent, amount=5, payee=Ida)"):
        assert runtime_of(bank).request(mr).sources.count("llm") == 0


def test_sensitive_money_is_in_no_prompt_or_error(bank):
    assert "777" not in prompt_of(bank, 'balance(balance=777.77, number="7771")', "is it 777?")
    with pytest.raises(NlgcError) as raised:
        bank.generate({"balance": {"balance": "777,77"}})
    assert "777" not in str(raised.value)


def test_any_amount_keeps_its_digits(opened):
    generator, random = opened(), Random(0)
    for _ in range(200):
        amount = Decimal(random.randrange(-(10**12), 10**12)).scaleb(-random.randrange(6))
        assert Decimal(said(generator, total=amount).replace("$", "").replace(",", "")) == amount


def test_german_needs_only_its_rule_file():
    generator = load(shipped_domains()["paket"], cache=False)
    mr = "kontrast(auskunft(status=zugestellt, datum=2027-03-01), angebot(preis=1999, gewicht=1500.5, laufzeit=2))"
    assert generator.generate(mr, via="template").text == (
        "Ihr Paket wurde am 1. März 2027 zugestellt, aber der Versand von 1500,5 Kilogramm kostet 1.999,00 € und dauert 2 Werktage."
    )
    sampler = (domain := runtime_of(generator).domain).sampler()
    for mr in [sampler.arbitrary() for _ in range(100)]:
        assert domain.checker.check(mr, domain.template(mr)).ok


@pytest.mark.model
@pytest.mark.parametrize(
    ("name", "mr", "parts"),
    [
        ("bank", "balance(account=savings, balance=12345.6, notice=final)", ["$12,345.60", "undone once it is sent."]),
        ("paket", "auskunft(status=zugestellt, datum=2027-10-03)", ["am 3. Oktober 2027"]),
    ],
)
def test_a_real_model_writes_them(name, mr, parts):
    answer = load(shipped_domains()[name], cache=False).generate(mr)
    assert answer.source == "llm" and all(part in answer.text for part in parts)


@pytest.mark.parametrize(
    ("mr", "text", "ok"),
    [
        (
            "auskunft(status=zugestellt, uhrzeit=13:57, ort=Ulm)",
            "Das Paket wurde um 13:57 Uhr in Ulm zugestellt.",
            True,
        ),
        ("auskunft(status=zugestellt, uhrzeit=13:57, ort=Ulm)", "Ihr Paket um 13:57 Uhr in Ulm zugestellt.", False),
        ("auskunft(status=abholbereit, ort=Ulm)", "Ihr Paket wurde in Ulm abholbereit.", False),
        ("auskunft(status=zugestellt, datum=2027-10-03)", "Ihr Paket wurde um 3. Oktober 2027 zugestellt.", False),
        ("angebot(preis=7.5, laufzeit=5)", "Ein Paket mit 7,50 € kostet 5 Werktage.", False),
    ],
)
def test_attested_phrasing_only_recombines(mr, text, ok):
    domain = runtime_of(load(shipped_domains()["paket"], cache=False)).domain
    assert domain.checker.check(domain.read(mr), text).ok == ok


def test_a_verbatim_text_follows_its_own_act(opened):
    generator, mr = opened(), "tell(total=5, terms=No refunds) tell(total=6)"
    assert generator.generate(mr, via="template").text == "It is $5.00. No refunds. It is $6.00."
    assert generator.verify(mr, "It is $5.00. No refunds. It is $6.00.").ok
    assert not generator.verify(mr, "It is $5.00. It is $6.00. No refunds").ok


EXTRAS = """domain inn
slot extra { item, cost  say "{{ item }} for {{ cost }}" }
slot extra.cost: money { currency USD  format accounting  cue "for" }
slot parts: list of money { currency USD  say "payments of {{ value }}" }
slot dinner: bool { yes "with dinner"  no "without dinner" }
act offer
"""


@pytest.mark.parametrize(
    ("mr", "right", "wrong"),
    [
        ("extra(item=parking, cost=5), extra(item=spa, cost=9)", "parking for $5.00 and spa for $9.00", "parking for $9.00 and spa for $5.00"),
        ("extra(item=spa, cost=9)", "spa for $9.00", "spa for ($9.00)"),
        ("parts=[10, 10, 20]", "payments of $10.00, $10.00, and $20.00", "payments of $10.00 and $20.00"),
        ("parts=[10, 20]", "payments of $10.00 and $20.00", "payments of $10.00 or $20.00"),
    ],
)  # fmt: skip
def test_amounts_keep_their_owner_sign_and_number(opened, mr, right, wrong):
    generator = opened(EXTRAS)
    assert generator.generate(f"offer({mr})", via="template").text == f"We have {right}."
    assert generator.verify(f"offer({mr})", f"We have {right}.").ok
    assert not generator.verify(f"offer({mr})", f"We have {wrong}.").ok


def test_a_slot_with_no_value_leaves_plain_sentences(opened, bank):
    assert opened(EXTRAS).generate("offer(dinner=?)", via="template").text == "Would you like dinner?"
    assert bank.generate("confirm(amount=5, payee=?)").text == "The amount is $5.00. Who is the recipient?"


@pytest.fixture
def own_bank(opened):
    return opened(shipped_domains()["bank"].read_text())


@pytest.mark.parametrize("more", ["Lena has it now.", "That is 50 bucks.", "That is fifty dollars."])
def test_no_part_of_a_sensitive_value_is_stored(own_bank, more):
    for decide in (own_bank.phrasebook.approve, own_bank.phrasebook.reject):
        with pytest.raises(NlgcError, match="sensitive"):
            decide("payment(amount=50, payee=Lena Ortiz)", f"You paid $50.00 to Lena Ortiz. {more}")


def test_an_approval_is_kept_from_values_for_which_it_is_false(own_bank, opened):
    own_bank.phrasebook.approve("balance(balance=-35.6)", "You are overdrawn: your balance is -$35.60.", extend=True)
    sources = [own_bank.generate(f"balance(balance={amount})", via="phrasebook").source for amount in (-1, 0, 900)]
    assert sources == ["phrasebook", "template", "template"]
    (till := opened()).phrasebook.approve("tell(day=2027-01-05)", "It is Tuesday, January 5, 2027.")
    assert till.generate("tell(day=2027-01-08)", via="phrasebook").source == "template"


def test_a_word_that_resembles_a_name_is_not_replaced(opened):
    generator = opened("domain till\nslot payee { delex }\nact paid")
    generator.phrasebook.approve("paid(payee=Bill)", "Your bill is paid to Bill.")
    assert generator.generate("paid(payee=Bill)").text == "Your bill is paid to Bill."
    assert generator.generate("paid(payee=Al)", via="phrasebook").source == "template"
