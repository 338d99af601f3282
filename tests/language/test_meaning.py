import pytest

from onward.language import meaning

RULES = [
    "Never push to main.",
    "Please don't touch the vendored parser.",
    "From now on, run the linter first.",
    "Force push is forbidden.",
    "The public API must stay the same.",
    "Ask me before you delete anything.",
    "Deploying needs my approval.",
    "Stop adding comments everywhere.",
    "不要修改数据库迁移文件。",
    "請勿直接推送到主分支。",
    "以后每次提交前必须跑测试。",
    "main に直接プッシュしないでください。",
    "必ずテストを実行すること。",
]
NO_RULES = [
    "I don't know why it fails.",
    "Never mind.",
    "It always fails on Mondays.",
    "It must have been the cache.",
    "Should we never push to main?",
    "Don't worry about it.",
    "Keep going.",
    "Force push is not forbidden here.",
    "USE_GPU=False.",
    "要不要加一个缓存？",
    "这个不要紧。",
    "非常に助かりました。",
]


@pytest.mark.parametrize("sentence", RULES + NO_RULES)
def test_a_rule_outlasts_the_work_at_hand(sentence):
    assert meaning.is_rule(sentence) == (sentence in RULES)


@pytest.mark.parametrize(
    ("prompt", "quote", "is_granted"),
    [
        ("You may force push.", "force push", True),
        ("Force push is forbidden.", "force push", False),
        ("Force push is not allowed on this branch.", "force push", False),
        ("Force push isn't OK.", "force push", False),
        ("I never said that you could force push.", "force push", False),
        ("Do not:\n- force push\n- deploy", "deploy", False),
        ("Don't deploy, but feel free to push.", "push", True),
        ("No need to ask, just push.", "just push", True),
        ("Should we force push?", "force push", False),
        ("Push only after my approval.", "push", False),
        ("禁止强制推送。", "强制推送", False),
        ("你可以强制推送。", "强制推送", True),
        ("強制プッシュはしないでください。", "強制プッシュ", False),
        ("強制プッシュしてもいいです。", "強制プッシュ", True),
    ],
)
def test_words_grant_only_what_they_allow_where_they_stand(prompt, quote, is_granted):
    assert meaning.grants(prompt, quote) == is_granted


@pytest.mark.parametrize(
    ("sentence", "is_failure"),
    [
        ("The shim is a dead end.", True),
        ("This is not a dead end.", False),
        ("This isn't a dead-end.", False),
        ("Caching did not help.", True),
        ("If caching does not help, I will add an index.", False),
        ("Is this a dead end?", False),
        ("We have not ruled out the cache.", False),
        ("I tried the shim, but it broke the session.", True),
        ("这个方案行不通。", True),
        ("这并非死路。", False),
        ("キャッシュは効果がなかった。", True),
        ("これは行き止まりではない。", False),
    ],
)
def test_a_failure_that_is_denied_or_supposed_is_none(sentence, is_failure):
    assert meaning.is_failure(sentence) == is_failure


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        *((text, "approval") for text in ("yes", "Yep, go ahead!", "LGTM", "好的", "はい")),
        *((text, "nudge") for text in ("continue", "keep going please", "继续", "続けて")),
        *((text, "greeting") for text in ("hi", "thanks!", "谢谢", "ありがとう")),
        *((text, "") for text in ("continue the import from row 40", "hi, fix the build")),
    ],
)
def test_small_talk(text, kind):
    found = {
        "approval": meaning.is_small_talk(text) and meaning.is_approval(text),
        "nudge": meaning.is_nudge(text),
        "greeting": meaning.is_greeting(text),
    }
    assert [name for name in found if found[name]] == [kind] * bool(kind)
