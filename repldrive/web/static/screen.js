// The xterm.js terminal. It always has the session's size, and is only ever given painted frames.

import { widths } from "./widths.js";

const SYSTEM_FONTS = 'ui-monospace, "SF Mono", Menlo, "Cascadia Mono", Consolas, "DejaVu Sans Mono", monospace';
/** Pixels. Smaller text cannot be read, so from here on the terminal scrolls instead. */
const MIN_FONT_SIZE = 9;
const FONT_STEP = 0.25;
/** Pixels that xterm.js's own scroll bar takes. */
const SCROLL_BAR = 14;
/** Programs are told that the background is dark, so on a light one their colours may need correcting. */
const LIGHT_CONTRAST = 4.5;
/** Milliseconds between frames while nobody can see them. They are still taken, for the bell. */
const HIDDEN_INTERVAL = 1000;
const MIN_SIZE = { rows: 2, cols: 20 };

export class Screen {
  /** `frame` is the element that the terminal has to fit in. */
  constructor(terminal, frame) {
    this.terminal = terminal;
    this.frame = frame;
    terminal.unicode.register(widths);
    terminal.unicode.activeVersion = widths.version;
    new ResizeObserver(() => this.scale()).observe(frame);
    // A session that is taller than the window scrolls with the wheel, until its edge is reached.
    frame.addEventListener("wheel", (event) => this.canPan(event) && event.stopPropagation(), { capture: true });
  }

  configure(settings, theme) {
    this.settings = settings;
    this.terminal.options = {
      theme: theme.palette,
      minimumContrastRatio: theme.isDark ? 1 : LIGHT_CONTRAST,
      fontFamily: settings.font_family ? `"${settings.font_family}", ${SYSTEM_FONTS}` : SYSTEM_FONTS,
      cursorStyle: settings.cursor_style,
      cursorBlink: settings.cursor_blink,
      scrollback: settings.scrollback,
      macOptionClickForcesSelection: true,
    };
    this.scale();
  }

  paint({ text, resetTo }, done) {
    const { terminal } = this;
    if (resetTo) {
      // In the stream, so that it comes after whatever is still being parsed.
      terminal.write("\x1bc", () => {
        terminal.resize(resetTo[1], resetTo[0]);
        this.scale();
      });
    }
    terminal.write(text, () => {
      if (resetTo || terminal.buffer.active.cursorY !== this.cursorRow) this.revealCursor();
      document.hidden ? setTimeout(done, HIDDEN_INTERVAL) : done();
    });
  }

  /** The rows and columns that fill the window in the chosen font. */
  room() {
    this.terminal.options.fontSize = this.settings.font_size;
    const [cell, space] = [this.cell(), this.space()];
    this.scale();
    return {
      rows: Math.max(Math.floor(space.height / cell.height), MIN_SIZE.rows),
      cols: Math.max(Math.floor(space.width / cell.width), MIN_SIZE.cols),
    };
  }

  scale() {
    if (!this.settings) return;
    const { terminal, settings } = this;
    const space = this.space();
    const excess = () => {
      const cell = this.cell();
      return Math.max((cell.width * terminal.cols) / space.width, (cell.height * terminal.rows) / space.height);
    };
    let size = (terminal.options.fontSize = settings.font_size);
    while (settings.shrink_to_fit && size > MIN_FONT_SIZE && excess() > 1) {
      const estimate = Math.ceil(size / excess() / FONT_STEP) * FONT_STEP;
      size = terminal.options.fontSize = Math.max(Math.min(estimate, size - FONT_STEP), MIN_FONT_SIZE);
    }
    this.revealCursor();
  }

  cell() {
    const { style } = this.terminal.element.querySelector(".xterm-screen");
    return { width: parseFloat(style.width) / this.terminal.cols, height: parseFloat(style.height) / this.terminal.rows };
  }

  space() {
    return { width: Math.max(this.frame.offsetWidth - SCROLL_BAR, 1), height: Math.max(this.frame.offsetHeight, 1) };
  }

  revealCursor() {
    const { frame } = this;
    const { height } = this.cell();
    this.cursorRow = this.terminal.buffer.active.cursorY;
    const top = this.cursorRow * height;
    frame.scrollTop = Math.min(Math.max(frame.scrollTop, top + height - frame.clientHeight), top);
  }

  canPan({ deltaX, deltaY }) {
    const { scrollTop, scrollHeight, clientHeight } = this.frame;
    const { viewportY, baseY } = this.terminal.buffer.active;
    if (Math.abs(deltaX) > Math.abs(deltaY)) return true;
    return deltaY < 0 ? scrollTop > 0 : viewportY === baseY && scrollTop + clientHeight < scrollHeight - 1;
  }
}
