import pytest
import sacrebleu
from nlgc.evaluation.estimates import bleu, distinct, ratio, share


def test_wilsons_interval_stays_open_at_the_ends():
    assert share([True] * 8 + [False] * 2) == pytest.approx((80, 49.02, 94.33), abs=0.01)
    assert share([True] * 10) == pytest.approx((100, 72.25, 100), abs=0.01)


def test_a_ratio_pools_its_counts_and_narrows_with_more_mrs():
    few, many = ratio([(1, 2), (0, 8)] * 5), ratio([(1, 2), (0, 8)] * 500)
    assert few.value == many.value == 10
    assert few.low < many.low < 10 < many.high < few.high


def test_bleu_is_sacrebleus_with_any_number_of_references():
    texts = ["The sofa costs 300 euros today.", "Do you want that old desk?"]
    first, second = ["the sofa costs 300 euros.", "Do you want the old desk?"], ["It costs 300 euros today.", None]
    figure = bleu([(texts[0], [first[0], second[0]]), (texts[1], [first[1]])])
    expected = sacrebleu.corpus_bleu(texts, [first, second], lowercase=True).score
    assert figure.value == pytest.approx(expected)


def test_distinct_counts_n_grams_within_texts():
    assert distinct(["a b", "A c"], 1).value == 75
    assert distinct(["a b", "a b"], 2).value == 50
