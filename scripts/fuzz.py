"""Fuzzes with atheris: `fuzz.py emulator|recording [SECONDS]`. An input that fails is saved under .tools/fuzz."""

import contextlib
import io
import sys

import bootstrap

SEEDS = {
    "emulator": [
        "a\x1b[1;38:2::1:2:3m中\r\n\x1b[2;3r\x1b[?6;1049h\x1b[3b\x1b7\x1b[2L\x1b8\x1b(0q\x1b[?1049l",
        "\x1b]8;;http://a\x1b\\⚠️👩‍👧🇯🇵\x1b]7501;state=done:msg=aGk\a\x1b]133;A\a\x1bP$qm\x1b\\\x1b]4;1;?\a",
    ],
    "recording": [
        '{"version":2,"width":9,"height":3}\n[0.5,"o","a\\u001b"]\n[1,"r","5x2"]\n[2,"o","cut',
        '\ufeff{"version":3,"term":{"cols":9,"rows":3}}\r\n# note\r\n[0,"x","0"]\r\n',
    ],
}


def targets():
    sys.path.insert(0, str(bootstrap.ROOT))
    import repldrive as rd
    from repldrive.formats import json
    from repldrive.formats.asciicast import Recording
    from tests.vt.strategies import check_invariants, state

    def emulator(data):
        """Nothing raises, a split changes nothing, and the screen stays sound across a resize."""
        rows, cols, step, later = (byte % 7 + 1 for byte in data[-4:].ljust(4))
        whole, split = (rd.Terminal(rows=rows, cols=cols, history=5) for _ in range(2))
        replies = whole.feed(data)
        assert b"".join(split.feed(data[start : start + step]) for start in range(0, len(data), step)) == replies
        assert state(split) == state(whole)
        check_invariants(whole)
        assert json.parse(whole.snapshot().render("json")) == whole.snapshot()
        whole.resize(rows=step, cols=later)
        whole.feed(data)
        check_invariants(whole)

    def recording(data):
        """It is read, or refused with an InputError."""
        with contextlib.suppress(rd.InputError):
            list(Recording(io.BufferedReader(io.BytesIO(data)), "fuzz").events())

    return {"emulator": emulator, "recording": recording}


def main(target, seconds="60"):
    import atheris

    with atheris.instrument_imports(include=["repldrive"]):
        check = targets()[target]
    corpus = bootstrap.ROOT / ".tools" / "fuzz" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(SEEDS[target]):
        (corpus / f"start-{number}").write_bytes(text.encode())
    options = [f"-max_total_time={seconds}", "-max_len=400", "-timeout=10", f"-artifact_prefix={corpus.parent}/"]
    atheris.Setup([sys.argv[0], *options, str(corpus)], check)
    atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3) or sys.argv[1] not in SEEDS:
        sys.exit(__doc__)
    bootstrap.enter("fuzz", "test", "atheris")
    main(*sys.argv[1:])
