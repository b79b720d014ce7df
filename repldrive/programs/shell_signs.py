"""How a shell shows itself where its process is out of sight, as behind ssh. A device's command line must not match.

The prompts are matched against the row before the cursor, and the traits against the bytes that drew it.
"""

import re

#: How any shell's prompt may end. That is enough only where the reader is known to be one.
PLAUSIBLE = re.compile(r"(?:[$#%>] ?|[❯➜λ»›] *)$")
#: Likewise with no line editor, where an rc file's question is read just as a command is.
PLAIN = re.compile(r"[$#] $")

#: A Unix path before the sign, or a default prompt. Not `r1#`, `admin@r1> `, `[admin@r1] /ip> ` or `FGT (root) $ `.
DISTINCTIVE = re.compile(
    r"""(?x)
      (?: ^ | [\s:] ) [~/] [^\s\]]* (?: [ ]\([^()]+\) )? \]? [ ]? [$#%] [ ] $    # me@box:~$, / #, [me@box ~]$
    | ^ (?: [\w.-]+@[\w.-]+[ ] | [\w.-]+: ) [~/] \S* (?: [ ]\([^()]+\) )? (?: [ ]\[[\w|]+\] )? > [ ] $    # fish, tcsh
    | ^ \[ [\w.-]+@[\w.-]+ [ ] [^\]]+ \] [$#] [ ] $
    | ^ -? (?:ba)?sh-\d\.\d [$#] [ ] $
    """
)
#: What zsh writes before its prompt to end the last line, and fish's own mark.
TRAITS = re.compile(rb" {8}\r \r|\x1b\]133;A;(?:click_events|special_key)")
#: A question of a shell's own editor: fish's `read`; and zsh's `vared`, which erases as for a prompt, but ends no line.
EDITORS_QUESTION = re.compile(r"^read> ")
EDITORS_TRAIT = re.compile(rb"(?s)\A(?!.*\r \r).*\x1b\[24m\x1b\[J")

#: Enough straight after a login. A device puts its name before the sign.
BARE = re.compile(r"^[$#%] $")
#: Likewise, from an editor that takes pastes: the signs of prompt themes, and a folder in the prompt or the title.
THEMED = re.compile(r"\$ $|[❯➜λ]|^[╰└]")
FOLDER = re.compile(rb"\x1b\](?:[02];[^\a]*[~/]|7;file:)|(?:[\s:m]|^)~(?:/|[\s\x1b])|[\s:m]/(?:home|root|tmp|Users)\b")
