import math

import emoji as emoji_package
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_emoji.data.staging import clean
from hf_emoji.explain import explain

sequences = st.sampled_from([each for each in emoji_package.EMOJI_DATA if each not in "©®™"])
awkward = st.sampled_from(
    ["\u200d", "\ufe0f", "\u20e3", "#", "@", " ", "[PAD]", "##a", "\ud83d", "½", "İ", "ﷺ", "http", "pizza"]
)
texts = st.lists(st.one_of(st.text(max_size=12), sequences, awkward), max_size=8).map("".join)
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@seeded
@given(st.lists(texts, max_size=5))
def test_one_finite_result_for_each_input(suggest, posts):
    results = suggest(posts)
    assert len(results) == len(posts)
    assert all(math.isfinite(each["score"]) and 0 <= each["score"] <= 1 for result in results for each in result)


@seeded
@given(texts)
def test_offsets_lie_inside_the_text(suggest, text):
    explanation = explain(suggest, text)
    assert all(0 <= word.start <= word.end <= len(text) for word in explanation.words)
    assert "".join(piece for piece, _ in explanation.pieces()) == text


@seeded
@given(
    st.lists(st.text(st.characters(categories=["L"]), min_size=1, max_size=8), min_size=2, max_size=5),
    st.lists(sequences, min_size=1, max_size=3),
)
def test_emojis_between_words_change_no_score(suggest, words, emojis):
    assert suggest("".join(emojis).join(words)) == suggest(" ".join(words))


@settings(seeded, max_examples=600)
@given(texts)
def test_no_emoji_is_left_in_built_text(text):
    left = clean(text)[0]
    assert not {found["emoji"] for found in emoji_package.emoji_list(left)} - set("©®™")
    assert "\ufe0f" not in left
