import apezoo
from apezoo.inference import cores
from support.predicting import tables, write_card


def test_several_processes_give_the_tables_of_one(model, tmp_path, monkeypatch, capsys):
    card = write_card(tmp_path / "card", [f"a/{n}.mp4" for n in range(5)])
    apezoo.predict(model, card, tmp_path / "one", detector="bright")
    monkeypatch.setattr(cores, "TRIAL_VIDEOS", 2)
    monkeypatch.setattr(cores, "WORTH_SHARING_S", 0)
    here, attempt = [], cores.attempt
    monkeypatch.setattr(cores, "attempt", lambda *job: here.append(job) or attempt(*job))
    apezoo.predict(model, card, tmp_path / "two", detector="bright", workers=2)
    assert tables(tmp_path / "two") == tables(tmp_path / "one")
    assert len(here) == 3
    assert "the other 2 videos will take about" in capsys.readouterr().err
