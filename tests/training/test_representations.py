import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nlgc.compiler.spec.patterns import escape
from nlgc.runtime import load
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.specs import shipped_domains
from nlgc.runtime.student.reconstruction import reconstruction_row
from nlgc.runtime.student.representations import REPRESENTATIONS, Representation
from nlgc.runtime.student.trees import tree_matches
from nlgc.runtime.student.vocabulary import FIRST_COPY, Vocabulary
from nlgc.runtime.student.words import CLOSE, join_words, label, split_words

STRUCTURED = "delexed-structured:delexed-structured"


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text("ab1 .,-'’{}[]%北é\t\n", max_size=30))
def test_words_join_to_the_text_they_were_split_from(text):
    pattern = escape(text)
    assert join_words(split_words(pattern)) == " ".join(pattern.split())


def test_a_word_is_the_same_beside_punctuation():
    assert {"rain", "{day_1}"} <= set(split_words("(rain), {day_1}'s"))


def test_unknown_words_pass_through_copy_tokens():
    vocabulary, source = Vocabulary(["in", "is"]), ("北京", "in", "12")
    copies = vocabulary.copies(source)
    assert vocabulary.decode(vocabulary.encode(("12", "is", "北京"), copies)[:-1], copies) == ("12", "is", "北京")
    assert vocabulary.decode([FIRST_COPY + 1], copies) is None


@pytest.mark.parametrize("name", REPRESENTATIONS)
def test_each_representation_gives_its_examples_back(name):
    domain = runtime_of(load(shipped_domains()["weather"], cache=False)).domain
    representation, trees = Representation(domain, name), []
    for mr, text, _ in domain.examples:
        question = representation.question(mr)
        if target := representation.target(question, text):
            back = domain.shapes.relexicalize(question.shape, representation.pattern(question, target))
            assert back.lower() == text.lower()
            trees.append(tree_matches(domain, question.shape.lexicalized, target))
    assert len(trees) > 0.8 * len(domain.examples)
    assert sum(trees) > 0.8 * len(trees) if representation.writes_tree else not any(trees)


@pytest.mark.parametrize("name", REPRESENTATIONS)
def test_no_representation_shows_a_sensitive_value(shop, name):
    representation = Representation(shop, name)
    question = representation.question(shop.read("greet(customer=Zebulon)"))
    assert "Zebulon" not in join_words(question.source + representation.target(question, "Hello, Zebulon."))


def test_only_lexicalized_input_shows_values(shop):
    mr = shop.read("quote(item=rope, price=4)")
    assert join_words(Representation(shop).question(mr).source) == "quote {item_1}, price {price_1}."
    assert (
        join_words(Representation(shop, "lexed-textualized:lexed-text").question(mr).source) == "quote rope, price 4."
    )


def test_the_query_is_read_only_where_the_spec_asks(shop, shop_file):
    asking = runtime_of(load(shop_file, cache=False, query=True)).domain
    mr = shop.read("sold_out(item=Rope)")
    assert Representation(asking).question(mr, "Any rope?").source[-3:] == split_words("any {item_1}?")
    assert Representation(shop).question(mr, "Any rope?") == Representation(shop).question(mr)


def test_a_copied_word_gets_its_own_article(shop):
    representation = Representation(shop)
    question = representation.question(shop.read("sold_out(item=hat, colour=orange)"))
    assert representation.pattern(question, split_words("a orange {item_1}")) == "An orange {item_1}"


def test_tree_accuracy_refuses_wrong_trees(shop):
    mr = shop.read("contrast(sold_out(item=hat, colour=red), quote(item=cap, price=5))")
    representation = Representation(shop, STRUCTURED)
    right = representation.target(representation.question(mr), "The red hat is sold out, but the cap costs 5 euros.")
    assert tree_matches(shop, mr, right)
    for old, new in (("colour", "price"), ("quote", "sold_out"), ("contrast", "quote")):
        assert not tree_matches(shop, mr, tuple(label(new) if word == label(old) else word for word in right))
    assert not tree_matches(shop, mr, right[:-1])
    assert not tree_matches(shop, mr, (*right, CLOSE))


def test_a_number_does_not_give_its_slot_away_to_the_reconstructor(shop):
    source, target = reconstruction_row(shop, shop.read("quote(item=hat, price=9, colour=red)"), "The red hat is 9.")
    numeral = target[target.index(label("price")) + 1]
    assert numeral.isdigit() and numeral in source
    assert target[:3] == (label("act quote"), label("colour"), "red")
