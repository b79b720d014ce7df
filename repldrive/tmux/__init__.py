"""tmux's command language, as a naming layer over the engine's sessions.

Command lists run one at a time, and yield only to wait. Commands change the tree in `layout`, and programs are resized
once, when a command has ended. A control client reads each pane through a bounded tap of its own, so no pane ever waits
for it.
"""
