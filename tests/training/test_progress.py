from nlgc.training import progress
from nlgc.training.progress import Progress


def test_the_time_left_leaves_out_the_stages_of_an_earlier_run(monkeypatch):
    notes, clock = [], [0]
    monkeypatch.setattr(progress, "monotonic", lambda: clock[0])
    run = Progress(notes.append, {"teacher": 100, "student": 2, "scoring": 4})
    with run.running("student", 4) as advance:
        for clock[0] in (5, 60, 65):
            advance("loss 0.50")
    assert notes == ["[2/3] student", "  2 of 4, loss 0.50, about 5 min left in all"]
    assert run.spent["student"].seconds == 65
