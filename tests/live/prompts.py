"""The product's main job, as the live tests and scripts/reliability.py both do it."""

import re

import repldrive as rd

PROMPTS = {
    "short": "hello",
    "63 characters": "x" * 63,
    "150 lines": "\n".join(f"línea {n}: 中文, Ελληνικά, 🙂 ❯" for n in range(150)),
    "100 KB": " ".join(f"word{n:05}" for n in range(10_000)),
}


def one_turn(argv, prompt, answer=re.compile(r"Reply number \d+\."), **options):
    try:
        rd.new("c", argv, **options)
        rd.wait_for_ready("c")
        rd.send_command("c", prompt)
        rd.get("c").wait_for(answer)
        return rd.capture("c")
    finally:
        rd.kill("c")
