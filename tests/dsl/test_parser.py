from nlgc.dsl.parser import parse


def test_parsing_resumes_at_the_next_declaration():
    source = 'domain a\nslot x: text { say }\nslot y: text\nact b { defin "x" }\nact c\n'
    statements, faults = parse(source, "a.nlg")
    assert [statement.texts[0] for statement in statements] == ["a", "y", "c"]
    assert [(fault.code, fault.span.line) for fault in faults] == [("syntax", 2), ("syntax", 4)]


def test_an_error_shows_its_line_a_caret_and_a_suggestion():
    _, (fault,) = parse('act b {\n  defin "x"\n}', "a.nlg")
    assert fault.render().splitlines() == [
        "error[syntax]: unexpected `defin`",
        "  --> a.nlg:2:3",
        "  |",
        '2 |   defin "x"',
        "  |   ^^^^^ did you mean `define`?",
    ]


def test_a_keyword_of_another_block_is_an_ordinary_name():
    (slot,), faults = parse('slot s: enum { cue "x"  request  join = "joined" }')
    assert not faults
    assert [entry.texts[0] for entry in slot.body if entry.rule == "entry"] == ["request", "join"]
