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
  /** `frame` is the element that the terminal has to fit in. `onBehind` is told whether a painting is held back. */
  constructor(terminal, frame, onBehind) {
    Object.assign(this, { terminal, frame, onBehind });
    terminal.onScroll(() => this.held && !this.isScrolledBack() && this.paint(...this.release()));
    terminal.unicode.register(widths);
    terminal.unicode.activeVersion = widths.version;
    new ResizeObserver(() => this.scale()).observe(frame);
    // A session that is taller than the window scrolls with the wheel, until its edge is reached.
    frame.addEventListener("wheel", (event) => this.canPan(event) && event.stopPropagation(), { capture: true });
    frame.addEventListener("touchstart", (event) => this.touched(event), { capture: true, passive: true });
    frame.addEventListener("touchmove", (event) => this.touched(event), { capture: true, passive: false });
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

  /** While the person reads the scrollback it waits, since new lines would move or replace what they are reading. */
  paint(painting, done) {
    const { terminal } = this;
    const { text, resetTo } = painting;
    if (this.isScrolledBack()) {
      this.held = [painting, done];
      return this.onBehind(true);
    }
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

  /** For another session. */
  leave() {
    this.release();
    this.terminal.scrollToBottom();
  }

  release() {
    const { held } = this;
    this.held = null;
    this.onBehind(false);
    return held;
  }

  isScrolledBack() {
    const { viewportY, baseY } = this.terminal.buffer.active;
    return viewportY < baseY;
  }

  isShrunk() {
    return this.terminal.options.fontSize < this.settings.font_size;
  }

  /** A finger's way up or down does what the wheel would. Sideways, the browser pans by itself. */
  touched(event) {
    const { terminal } = this;
    const { clientX, clientY } = event.touches[0];
    const { height } = this.cell();
    event.stopPropagation();
    if (event.type === "touchstart") return (this.drag = { x: clientX, y: clientY });
    const { drag } = this;
    drag.isUpOrDown ??= Math.abs(drag.y - clientY) > Math.abs(drag.x - clientX);
    if (!drag.isUpOrDown || event.touches.length > 1) return;
    event.preventDefault(); // or the browser begins a fling, and takes the next tap for the end of it
    const rows = Math.trunc((drag.y - clientY) / height);
    drag.y -= rows * height;
    if (this.canPan({ deltaX: 0, deltaY: rows })) {
      this.frame.scrollTop += rows * height;
    } else if (terminal.buffer.active.type === "normal" && terminal.modes.mouseTrackingMode === "none") {
      terminal.scrollLines(rows);
    } else {
      const wheel = { deltaY: Math.sign(rows), deltaMode: WheelEvent.DOM_DELTA_LINE, clientX, clientY, bubbles: true };
      for (let n = Math.abs(rows); n > 0; n--) event.target.dispatchEvent(new WheelEvent("wheel", wheel));
    }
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
    if (Math.abs(deltaX) > Math.abs(deltaY)) return true;
    return deltaY < 0 ? scrollTop > 0 : !this.isScrolledBack() && scrollTop + clientHeight < scrollHeight - 1;
  }
}
