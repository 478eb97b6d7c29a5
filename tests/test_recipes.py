from benchmarks.behaviour import UNWANTED, check_rows
from hf_emoji.data.staging import key_of
from recipes import tact


def test_no_check_message_is_trained_on():
    trained = set(map(key_of, {text for text, *_ in [*tact.messages(), *tact.everyday()]}))
    assert [text for check in UNWANTED for _, text in check_rows(check) if key_of(text) in trained] == []
