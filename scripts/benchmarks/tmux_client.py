"""What one call of `tmux has-session` costs: through our shim, through `repldrive-tmux`, and on real tmux."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from repldrive.tmux import shim

ROUNDS = 200
BARE = "python -I -S -c pass"


def client_costs(rounds=ROUNDS):
    """Median milliseconds, by name. The calls take turns, so a change in the machine's load reaches them all."""
    scripts = Path(sys.executable).parent
    with tempfile.TemporaryDirectory(prefix="rd-") as folder:
        env = {"PATH": os.defpath, "HOME": folder, "REPLDRIVE_DIR": folder}
        clients = {"shim": [shim.write(Path(folder, "shim"))[0]], "repldrive-tmux": [scripts / "repldrive-tmux"]}
        servers = [clients["shim"]]
        if real := shutil.which("tmux", path=os.defpath):
            clients["real tmux"] = [real, "-S", f"{folder}/real"]
            servers.append(clients["real tmux"])
        calls = {name: [*client, "has-session", "-t", "bench"] for name, client in clients.items()}
        calls[BARE] = [sys.executable, "-I", "-S", "-c", "pass"]
        times = {name: [] for name in calls}
        try:
            for client in servers:
                subprocess.run([*client, "-f", os.devnull, "new", "-d", "-s", "bench", "cat"], env=env, check=True)
            for _ in range(rounds):
                for name, argv in calls.items():
                    began = time.perf_counter()
                    subprocess.run(argv, env=env, check=True, stdin=subprocess.DEVNULL)
                    times[name].append(time.perf_counter() - began)
        finally:
            for client in servers:
                subprocess.run([*client, "kill-server"], env=env)
            subprocess.run([scripts / "repldrive", "server", "stop"], env=env, stdout=subprocess.DEVNULL)
    return {name: 1000 * statistics.median(seconds) for name, seconds in times.items()}


def tmux_client(bench):
    costs = client_costs()
    bare = costs.pop(BARE)
    for name, cost in costs.items():
        bench.note(f"`has-session` through {name}", f"{cost:.1f} ms, {cost / bare:.2f} times `{BARE}`")
