"""mksh reads the file that $ENV names."""

from repldrive.programs.hook import Hook, Invocation, all_match, as_env_file


class Mksh(Hook):
    def start(self, arguments, launch):
        if not all_match(r"-[il]+", arguments):
            return None  # it may not be interactive
        return Invocation(arguments, {"ENV": as_env_file(self.folder / "hook.mksh")})
