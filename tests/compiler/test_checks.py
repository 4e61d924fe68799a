import pytest
from nlgc.runtime.judge import Judge

SOLD = "inform(name=Moth Light, platforms=[PC], available_on_steam=no, has_linux_release=no, has_mac_release=yes)"
OPINION = "give_opinion(name=Moth Light, developer=Tin Roof, rating=good, release_year=2011)"
RANGE = "inform(temp_high=64, temp_low=38, date_time(colloquial=tomorrow), location(city=Bern))"
DAYS = "contrast(inform(cloud_coverage=sunny, date_time(weekday=Monday)), inform(condition=snow, date_time(weekday=Friday)))"
HOURS = "inform(condition=fog, date_time_range(start_time=2:00 PM, end_time=6:00 PM))"
NO = "no() inform(condition_not=rain, date_time(colloquial=today)) inform(cloud_coverage=partly cloudy)"
SET = "inform(name=elm 4, type=television, ecorating=a+, hdmiport=2, hasusbport=false)"
ANY = "inform_count(count=9, type=television, pricerange=dontcare, ecorating=b)"
NONE = "inform_no_match(type=television, hasusbport=true)"
ALL = "inform_all(type=television, hdmiport=2, ecorating=b)"
HIGHS = "inform(temp_high=48, date_time(weekday=Monday)) inform(temp_high=54, date_time(weekday=Friday))"
GRADES = "inform_count(count=34, type=laptop, batteryrating=good, driverange=medium)"
TWICE = "inform(temp=50, date_time(colloquial=today)) inform(cloud_coverage=sunny, date_time(colloquial=today))"
ALARMS = "inform(date_time(weekday=Monday, time=6:00 AM)) inform(date_time(weekday=Friday, time=9:30 PM))"

CASES = [
    ("viggo", SOLD, "Moth Light is a PC game that runs on Mac, but not on Steam or Linux.", None),
    ("viggo", SOLD, "Moth Light is on PC and Mac. Steam and Linux are not supported.", None),
    ("viggo", SOLD, "Moth Light is a PC game with no Steam or Linux release, and it runs on Mac.", None),
    (
        "viggo",
        SOLD,
        "Moth Light is for PC and Mac. It's not available on Steam, nor does it have a Linux release.",
        None,
    ),
    ("viggo", SOLD, "Moth Light is a PC game, but it's not on Steam, Linux or Mac.", "polarity"),
    ("viggo", SOLD, "Moth Light is a PC game for Mac. It isn't on Steam and runs on Linux.", "polarity"),
    ("viggo", SOLD, "Moth Light is not a PC game. It runs on Mac, but not on Steam or Linux.", "polarity"),
    ("viggo", SOLD, "Moth Light is on PC and Mac, with no Steam, Linux support.", "polarity"),
    ("viggo", SOLD, "Moth Light is on PC, Xbox and Mac, but not on Steam or Linux.", "addition"),
    (
        "viggo",
        SOLD,
        "Moth Light is on PC and Mac, but not on Steam or Linux. You can get it on Steam.",
        "contradiction",
    ),
    ("viggo", OPINION, "I really enjoyed Moth Light, a 2011 game from Tin Roof.", None),
    ("viggo", OPINION, "Tin Roof is a good 2011 game by Moth Light.", "garbled"),
    ("viggo", OPINION, "Moth Light is a bad game by Tin Roof from 2011.", "value"),
    ("viggo", OPINION, "Moth Light is a good game by Tin Roof from 2012.", "value"),
    ("viggo", OPINION, "Moth Light is a good game by Tin Roof.", "omission"),
    ("viggo", OPINION, "Moth Light is a good game by Tin Roof from 2011, with stunning music.", "addition"),
    ("viggo", OPINION, "Moth Light is a good game by Tin Roof from 2011. I have played it.", "addition"),
    ("viggo", OPINION, "Is Moth Light a good game by Tin Roof from 2011?", "act"),
    ("viggo", OPINION, "Moth Light is a good game by developer_1 from 2011.", "placeholder"),
    ("viggo", OPINION, "Moth Light is a good game by Tin Roof from 2011, by Tin Roof.", "repetition"),
    ("viggo", OPINION, "Moth Light is a good game by Tin Roof from 2011 and the", "truncation"),
    ("viggo", OPINION, "Moth Light is an good game by Tin Roof from 2011.", "garbled"),
    ("weather", RANGE, "Bern will see temperatures between 38 and 64 tomorrow.", None),
    ("weather", RANGE, "Tomorrow in Bern it will be 64 for the high and 38 for the low.", None),
    ("weather", RANGE, "Tomorrow in Bern, expect a low of 64 and a high of 38.", "binding"),
    ("weather", RANGE, "Tomorrow in Bern, expect 64 and 38.", "binding"),
    ("weather", RANGE, "Tomorrow in Bern, expect a high of 164 and a low of 38.", "value"),
    ("weather", RANGE, "Tomorrow in Bern, expect a high of 64 and a low of -38.", "value"),
    ("weather", RANGE, "Today in Bern, expect a high of 64 and a low of 38.", "value"),
    ("weather", RANGE, "Tomorrow in Bern, a high of 64 and a low of 38.", "garbled"),
    ("weather", RANGE, "Tomorrow in Bern, expect a high of 64 and a low of 38.\u200b", "addition"),
    ("weather", RANGE, "Tomorrow in Bern, expect a high of 64 and a low of 38..", "garbled"),
    ("weather", RANGE, "Tomorrow in Bern: ; expect a high of 64 and a low of 38.", "garbled"),
    ("weather", RANGE, "Tomorrow in Bern, expect a high of 64 () and a low of 38.", "garbled"),
    ("weather", DAYS, "On Monday it will be sunny, but on Friday expect snow.", None),
    ("weather", DAYS, "Expect snow on Friday, but sunny skies on Monday.", None),
    ("weather", DAYS, "Expect snow on Friday and sunny skies on Monday.", "relation"),
    ("weather", DAYS, "On Friday it will be sunny, but on Monday expect snow.", "binding"),
    ("weather", DAYS, "On Monday it will be sunny, but on Friday it will be snow.", "garbled"),
    ("weather", DAYS, "On Monday it was sunny, but on Friday expect snow.", "addition"),
    ("weather", DAYS, "On Monday it will be sunny, but on Friday it could snow.", "addition"),
    ("weather", DAYS, "It will be sunny until Monday, but on Friday expect snow.", "addition"),
    ("weather", DAYS, "On Monday it will be sunny, but on Friday I can expect snow.", "addition"),
    ("weather", DAYS, "On Monday it will be sunny, but on Friday expect snow with.", "garbled"),
    ("weather", "inform(condition=snow, date_time(colloquial=yesterday))", "There was snow yesterday.", None),
    ("weather", RANGE, "Tomorrow in Bern, expect a high of over 64 and a low of 38.", "addition"),
    ("weather", RANGE, "Tomorrow in Bern it will get up to 64, with a low of 38.", None),
    ("weather", HIGHS, "The high will be 48 on Monday and 54 on Friday.", None),
    ("weather", HIGHS, "The high will be 54 on Monday and 48 on Friday.", "binding"),
    ("tv", SET, "The elm 4 TV has up to 2 HDMI ports and an A+ eco rating, but it lacks USB ports.", "addition"),
    ("laptop", GRADES, "There are 34 laptops with a good battery rating and a medium drive.", None),
    ("laptop", GRADES, "There are 34 laptops with a medium battery rating and a good drive.", "garbled"),
    ("viggo", "request_attribute(has_multiplayer[])", "Do you prefer single-player or multiplayer games?", None),
    ("viggo", "request_attribute(esrb[])", "Is there an ESRB rating you prefer you prefer?", "garbled"),
    ("weather", RANGE, "Bern is looking at a high of 64 and a low of 38 tomorrow.", None),
    ("weather", NO, "No, it won't rain today, partly cloudy skies.", "garbled"),
    ("weather", NO, "No, it won't rain today, expect partly cloudy skies.", "garbled"),
    ("weather", NO, "No, partly cloudy skies, it won't rain today.", "garbled"),
    ("weather", NO, "No, it won't rain, and today, expect partly cloudy skies.", None),
    ("weather", RANGE, "Tomorrow in Bern, expect a high of 64, a low of 38.", "garbled"),
    ("weather", TWICE, "Today, the forecast for today is a temperature of 50 with sunny skies.", "garbled"),
    ("weather", TWICE, "Today the temperature will be 50 degrees and sunny.", "garbled"),
    ("weather", TWICE, "Today the temperature will be 50 degrees, and it will be sunny.", None),
    ("weather", HOURS, "Expect fog between 2 PM and 6 p.m.", None),
    ("weather", HOURS, "Expect fog from 6:00 PM to 2:00 PM.", "garbled"),
    ("weather", NO, "No, rain isn't expected today. It will be partly cloudy.", None),
    ("weather", NO, "Yes, it won't rain today. It will be partly cloudy.", "act"),
    ("weather", NO, "No, it won't rain today. It will be mostly cloudy.", "value"),
    ("weather", NO, "No, it won't rain today. It won't be partly cloudy.", "polarity"),
    ("tv", SET, "The elm 4 TV has two HDMI ports and an A+ eco rating, but it lacks USB ports.", None),
    ("tv", SET, "The elm 4 television has 2 HDMI ports, no USB ports and an A++ eco rating.", "value"),
    ("tv", SET, "The elm 4 television has no HDMI ports, 2 USB ports and an A+ eco rating.", "polarity"),
    ("tv", ANY, "If price doesn't matter, there are 9 televisions with a B eco rating.", None),
    ("tv", ANY, "There are 9 televisions with a B eco rating and a price range.", "polarity"),
    ("tv", ANY, "There are 9 televisions in any price range if you don't care about a B eco rating.", "polarity"),
    ("tv", NONE, "Sorry, I couldn't find any television with USB ports.", None),
    ("tv", NONE, "There are televisions with USB ports.", "act"),
    ("tv", NONE, "There are no televisions without USB ports.", "polarity"),
    ("tv", ALL, "Every television with 2 HDMI ports has a B eco rating.", None),
    ("tv", ALL, "Every television with a B eco rating has 2 HDMI ports.", "act"),
    ("alarm", ALARMS, "You have alarms on Monday at 6:00 AM and on Friday at 9:30 PM.", None),
    ("alarm", ALARMS, "You have alarms on Friday at 6:00 AM and on Monday at 9:30 PM.", "binding"),
]


# Only the cautious bars, which a small model's texts must clear, refuse these.
MARGINAL = [
    "Tomorrow in Bern, a high of 64 and a low of 38.",
    "Tomorrow in Bern, expect a high of 64, a low of 38.",
    "No, it won't rain today, expect partly cloudy skies.",
    "No, partly cloudy skies, it won't rain today.",
]
MISJUDGED = [
    "On Monday it will be sunny, but on Friday it will be snow.",
    "No, it won't rain today, partly cloudy skies.",
    "Today the temperature will be 50 degrees and sunny.",
    "There was snow yesterday.",
    "Do you prefer single-player or multiplayer games?",
]


@pytest.mark.parametrize(("name", "mr", "text", "kind"), CASES, ids=[case[2] for case in CASES])
def test_verdict(request, shipped, name, mr, text, kind):
    request.applymarker(pytest.mark.xfail(text in MISJUDGED, reason="the judge's model errs", strict=True))
    judge, mr = Judge(shipped(name)), shipped(name).read(mr)
    problems = judge.verify(mr, text).problems
    if text in MARGINAL:
        assert problems or judge.misgiving(mr, text)
        return
    assert kind in {problem.kind for problem in problems} if kind else problems == []


@pytest.mark.parametrize(("name", "mr", "text"), [case[:3] for case in CASES if case[3] is None])
def test_no_beginning_of_a_right_text_is_doomed(shipped, name, mr, text):
    domain, words = shipped(name), text.split()
    expectation = domain.checker.expect(domain.read(mr))
    assert [count for count in range(len(words)) if expectation.cannot_pass(" ".join(words[:count]), True)] == []


def test_a_new_word_dooms_a_text_only_in_a_closed_vocabulary(shipped):
    domain = shipped("viggo")
    expectation = domain.checker.expect(domain.read(OPINION))
    assert expectation.cannot_pass("Moth Light is a stunning new", is_open=False)
    assert not expectation.cannot_pass("Moth Light is a stunning new", is_open=True)
    assert expectation.cannot_pass("Moth Light is a 1999 game by", is_open=True)


def test_a_problem_has_its_slot_and_span(shipped):
    domain, text = shipped("weather"), "Tomorrow in Bern, expect a high of 164 and a low of 38."
    verdict = domain.checker.check(domain.read(RANGE), text)
    (problem,) = verdict.problems
    assert (problem.slot, text[slice(*problem.span)]) == ("temp_high", "164")
    assert verdict.slot_accuracy == 0.75


def test_banned_phrases_and_length(build):
    domain = build(
        'domain d\nslot who: text\nact hi { say "Hi, {{ who.value }}." }\nallow "dear"\nban "my dear"\ncheck { max_words 4 }'
    )

    def kinds(who, text):
        return {problem.kind for problem in domain.checker.check(domain.read({"hi": {"who": who}}), text).problems}

    assert kinds("Bo", "Hi, my dear Bo.") == {"banned"}
    assert kinds("My Dear", "Hi, My Dear.") == set()
    assert kinds("Bo", "Hi, and hi there, Bo.") == {"length"}


def test_a_last_predicate_needs_its_conjunction(shipped):
    viggo = shipped("viggo")
    mr = viggo.read("inform(name=Moth Light, genres=[puzzle], available_on_steam=yes)")
    assert Judge(viggo).verify(mr, "Moth Light is a puzzle game, and is on Steam.").ok
    assert Judge(viggo).verify(mr, "Moth Light, a puzzle game, is on Steam.").ok
    assert not Judge(viggo).verify(mr, "Moth Light is a puzzle game, is on Steam.").ok
    assert Judge(viggo).misgiving(mr, "Moth Light is a puzzle game, it is on Steam.")


def test_a_listed_value_keeps_its_capitals(shipped):
    weather = shipped("weather")
    shape = weather.shapes.of(weather.read("inform(temp_high=51, temp_unit=fahrenheit)"))
    assert weather.delexicalize(shape, "The high is 51 fahrenheit.") == "The high is {temp_high_1} Fahrenheit."


@pytest.mark.parametrize(
    ("mr", "text", "tidy"),
    [
        ("inform(condition=rain, location(city=Bern))", "rain is expected in Bern", "Rain is expected in Bern."),
        ("inform(condition=rain, location(city=Bern))", " in Bern ,it  won't be dry . it'll rain. ", "In Bern, it won't be dry. It'll rain."),
        ('inform(condition=rain, location(city="de  Bilt , nl"))', "de  Bilt , nl will see rain.", "de  Bilt , nl will see rain."),
        (HOURS, "Expect fog from 2 p.m. to 6 p.m.", "Expect fog from 2 p.m. to 6 p.m."),
    ],
)  # fmt: skip
def test_spacing_and_capitals_are_mended_outside_values(shipped, mr, text, tidy):
    weather = shipped("weather")
    assert weather.checker.expect(weather.read(mr)).tidied(text) == tidy
