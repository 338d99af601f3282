from onward.language import prompts


def test_a_list_goes_with_its_lead():
    prompt = "Port the parser.\nDo not touch:\n- the lexer\n- the grammar"
    assert prompts.rules(prompt) == ("Do not touch: - the lexer - the grammar",)


def test_a_rule_keeps_the_sentence_that_it_points_to():
    prompt = "Port the parser. The lexer is generated. Never edit it."
    assert prompts.rules(prompt) == ("The lexer is generated. Never edit it.",)


def test_what_was_pasted_gives_no_rules():
    prompt = (
        "Why does this fail?\n```\nValueError: x must be positive\n```\n"
        "warning: do not use this flag\n> Never call it twice.\nDon't change the tests."
    )
    assert prompts.rules(prompt) == ("Don't change the tests.",)


def test_of_a_long_document_only_what_addresses_the_reader_is_a_rule():
    document = "Each field must be present in every record of the file.\n" * 40
    assert prompts.rules(f"Implement this.\n{document}Never log tokens.") == ("Never log tokens.",)


def test_a_question_beside_an_order_is_a_request():
    assert prompts.only_asks("Why is the build slow?")
    assert not prompts.only_asks("Why is the build slow? Fix it.")
    assert not prompts.only_asks("Can you add a cache?")
