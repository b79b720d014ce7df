"""Writes `repldrive/api/blocking.pyi`, so that every editor can complete the blocking calls.

Those are made from coroutines at run time, which some editors cannot follow. With --check, it only compares.
"""

import ast
import copy
import subprocess
import sys

import bootstrap

API = bootstrap.ROOT / "repldrive" / "api"
HEADER = "# Written by scripts/stubs.py, from the modules beside it.\n\n"


def stub():
    blocking, *sources = (
        ast.parse((API / f"{name}.py").read_text("utf-8")) for name in ("blocking", "session", "table", "turn")
    )
    classes = {node.name: node for source in sources for node in source.body if isinstance(node, ast.ClassDef)}
    imports = [node for source in (blocking, *sources) for node in source.body if _is_import(node)]
    imports += ast.parse("from repldrive.api.session import READ_LIMIT, What").body
    body = []
    for node in blocking.body:
        if isinstance(node, ast.ClassDef):
            node.body = [declared for member in node.body for declared in _declarations(member, classes)]
            body.append(node)
        elif isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            body.append(_without_body(node, node.name))
        elif isinstance(node, ast.Assign) and not node.targets[0].id.startswith("_"):
            body.append(node)
    return HEADER + ast.unparse(ast.fix_missing_locations(ast.Module(imports + body, [])))


def _is_import(node):
    return isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and node.module != "__future__")


def _declarations(member, classes):
    if isinstance(member, ast.FunctionDef):
        return [_without_body(member, member.name)]
    if not isinstance(member, ast.Assign):
        return [member]
    (coroutine,) = member.value.args  # of `name = alias = _blocking(Class.name)`
    owner, (name, *aliases) = classes[coroutine.value.id], (target.id for target in member.targets)
    methods = [*owner.body, *(method for base in owner.bases for method in classes[base.id].body)]
    declared = _without_body(next(node for node in methods if getattr(node, "name", None) == coroutine.attr), name)
    declared.decorator_list = []
    declared.returns = ast.parse(ast.unparse(declared.returns).removeprefix("Async"), mode="eval").body
    return [declared, *ast.parse("\n".join(f"{alias} = {name}" for alias in aliases)).body]


def _without_body(function, name):
    declared = ast.FunctionDef(**copy.deepcopy(vars(function)))
    declared.name, declared.body = name, declared.body[:1] if ast.get_docstring(function) else ast.parse("...").body
    return declared


def tidied(text, path):
    for command in (["check", "--fix-only", "--unsafe-fixes", "--select", "F401,F811,I"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--quiet", "--stdin-filename", path]
        text = subprocess.check_output(ruff, input=text, encoding="utf-8", cwd=bootstrap.ROOT)
    return text


if __name__ == "__main__":
    bootstrap.enter("lint", "lint,test")
    path = API / "blocking.pyi"
    text = tidied(stub(), path)
    if sys.argv[1:] != ["--check"]:
        path.write_text(text, "utf-8")
    elif text != path.read_text("utf-8"):
        sys.exit(f"{path.name} is out of date; run scripts/stubs.py")
