import sys

import click

QUESTIONS = {
    "text": lambda: click.prompt("Project name"),
    "default": lambda: click.prompt("Licence", default="MIT"),
    "confirm": lambda: click.confirm("Use git?", default=True),
    "password": lambda: click.prompt("Deploy password", hide_input=True, confirmation_prompt=False),
    "select": lambda: click.prompt("Colour", type=click.Choice(["red", "green", "blue"])),
    "rejected": lambda: click.prompt("Port", type=int),
}
got = [QUESTIONS[step]() for step in sys.argv[1:]]
print("GOT", "|".join(map(str, got)))
