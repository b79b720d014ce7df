"""The one turn of a real agent that every run of the tests takes."""


def test_claude_code_starts_through_its_dialogs_and_answers(repldrive, installations, model):
    installed = installations("claude")
    session = repldrive.new("claude", [installed.program], **installed.options(model))
    result = session.run("SAY **Hello**")
    assert (result.output, result.ok, model.prompts) == ("**hELLO**", True, ["SAY **Hello**"])
