// The page's methods for copying and pasting.

/** Characters. A program takes a terminal's input slowly, and a longer paste is most likely a slip. */
const MAX_PASTE = 1_000_000;

export const clipboard = {
  async copy() {
    if (!this.terminal.hasSelection()) return;
    await navigator.clipboard.writeText(this.terminal.getSelection()).catch(this.clipboardRefused);
  },
  pasteFromClipboard() {
    navigator.clipboard.readText().then(this.paste, this.clipboardRefused);
  },
  clipboardRefused() {
    this.tell("the browser does not let this page use the clipboard");
  },
  rightClicked(event) {
    if (!this.settings.right_click_pastes || event.shiftKey) return;
    event.preventDefault();
    this.pasteFromClipboard();
  },
  pasted(event) {
    this.paste(event.clipboardData.getData("text/plain"));
  },
  async paste(text) {
    if (text.length > MAX_PASTE) return this.tell(`a paste may have ${MAX_PASTE.toLocaleString("en")} characters`);
    const target = this.chosen;
    const runsAtOnce = /[\r\n]/.test(text) && !this.terminal.modes.bracketedPasteMode;
    const question = ["Paste with line breaks?", "This program takes each line break as Enter.", "Paste"];
    if (runsAtOnce && this.settings.confirm_paste && !(await this.ask(...question))) return;
    if (target !== this.chosen) return this.tell("that session has gone; nothing was pasted");
    // A control character could end a bracketed paste early, and have the rest taken for keys.
    this.terminal.paste(text.replace(/[\0-\x08\x0b\x0c\x0e-\x1f\x7f]/g, ""));
  },
};
