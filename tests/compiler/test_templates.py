import pytest
from nlgc.dsl.mr import write_mr
from nlgc.runtime.specs import shipped_domains


@pytest.mark.parametrize(
    ("name", "mr", "text"),
    [
        (
            "weather",
            "join(no(), inform(condition_not=hot, date_time(colloquial=Today), location(city=Bern)))"
            " inform(condition=light rain, precip_chance=80, temp_high=1, date_time(colloquial=today), location(city=Bern))",
            "No, it won't be hot today in Bern. Expect an 80 percent chance of light rain and a high of 1.",
        ),
        (
            "weather",
            "yes() justify(recommend(attire=umbrella), inform(condition=rain, date_time(weekday=Monday, day=2)))",
            "Yes, you'll need an umbrella, because you can expect rain on Monday the 2nd.",
        ),
        (
            "weather",
            "inform(temp_high_summary=low 60s) inform(temp_low_summary=between 3 and 9)",
            "Expect highs in the low 60s and lows between 3 and 9.",
        ),
        (
            "viggo",
            "inform(name[iFly], genres[shooter, indie], available_on_steam[no], has_mac_release[yes])",
            "iFly is an indie shooter game. It is on Mac but not on Steam.",
        ),
        ("viggo", "request_attribute(has_linux_release[])", "Do you play games on Linux?"),
        (
            "tv",
            "?compare(name=a 1;price=1 dollars;name=b 2;price=8 dollars)",
            "The a 1 has a price of 1 dollar. The b 2 has a price of 8 dollars. Which one do you prefer?",
        ),
        (
            "tv",
            "?select(hdmiport=1;hdmiport=dontcare)",
            "Would you like something with 1 HDMI port or any number of HDMI ports?",
        ),
        (
            "reminder",
            "inform(task=delete_reminder, todo=nap) confirm(task=delete_reminder)",
            'There\'s a reminder for "nap". Do you want to delete it?',
        ),
    ],
)
def test_template_answer(shipped, name, mr, text):
    domain = shipped(name)
    assert domain.template(domain.read(mr)) == text


def test_a_spec_with_no_templates_answers_and_drops_nothing(build):
    domain = build(
        "domain d\nslot name: text\nslot seats: number\nslot wifi: bool\nslot area: text\nslot fee: text\nact inform"
    )
    mr = domain.read("inform(name=Ola, seats=4, wifi=no, area=dontcare, fee=?)")
    text = domain.template(mr)
    assert text == "The name is Ola and the seats is 4. We have no wifi. Any area will do. Which fee would you like?"
    assert domain.checker.check(mr, text).ok


def test_a_phrase_for_yes_is_not_said_of_no(build):
    domain = build('domain d\nslot wifi: bool { say "free wifi" }\nact inform { say "It has {{ rest }}." }')
    assert [domain.template(domain.read(f"inform(wifi={v})")) for v in ("yes", "no")] == [
        "It has free wifi.",
        "It has no wifi.",
    ]


@pytest.mark.parametrize("name", shipped_domains())
def test_sampled_mrs_round_trip_through_their_shapes(shipped, name):
    domain = shipped(name)
    sampler, shapes = domain.sampler(seed=1), domain.shapes
    for _ in range(60):
        mr = sampler.plausible()
        assert domain.read(write_mr(mr)) == mr
        shape, text = shapes.of(mr), domain.template(mr)
        assert domain.stand_ins.from_key(shape.key).key == shape.key
        if pattern := domain.delexicalize(shape, text):
            assert shapes.relexicalize(shape, pattern) == text


def test_acts_merge_in_a_list_inside_a_reason(shipped):
    weather = shipped("weather")
    mr = weather.read("justify(recommend(attire=coat), join(inform(temp_high=30), inform(temp_low=12)))")
    assert weather.template(mr) == "You'll need a coat, because you can expect a high of 30 and a low of 12."
