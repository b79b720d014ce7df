"""What a program is doing, and how sure that is. Nothing here does I/O or reads a clock.

`rules` is a table whose conditions are in the files beside it. The evidence, strongest first: an exit, the program's
own marks or report, a menu on the screen, the kernel's view, the profile, a prompt at the cursor, and silence. A wait
for the program to be done ends at `Verdict.has_stopped`, so no two can disagree.

A menu that only a style marks looks like coloured output, so it counts only once the program is found waiting for a
key.
"""
