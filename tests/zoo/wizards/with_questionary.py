import sys

import questionary

HOSTS = ["prod-eu", *(f"host-{n}" for n in range(28)), "prod", "staging"]
QUESTIONS = {
    "text": lambda: questionary.text("Project name"),
    "default": lambda: questionary.text("Licence", default="MIT"),
    "confirm": lambda: questionary.confirm("Use git?"),
    "password": lambda: questionary.password("Deploy password"),
    "select": lambda: questionary.select("Colour", ["red", "green", "blue"]),
    "scrolling": lambda: questionary.select("Target", HOSTS),
    "filtering": lambda: questionary.select("Mirror", HOSTS, use_search_filter=True, use_jk_keys=False),
    "checkboxes": lambda: questionary.checkbox("Extras", ["lint", questionary.Choice("docs", checked=True), "tests"]),
    "rejected": lambda: questionary.text("Port", validate=lambda text: text.isdigit() or "Digits, please"),
}
got = [QUESTIONS[step]().unsafe_ask() for step in sys.argv[1:]]
print("GOT", "|".join(",".join(each) if isinstance(each, list) else str(each) for each in got))
