// Reads one case a line, as JSON with rows, cols and text, and writes the screen that xterm.js makes of it.
const { Terminal } = require("@xterm/headless");
const { Unicode11Addon } = require("@xterm/addon-unicode11");

function color(cell, side) {
  const value = cell[`get${side}Color`]();
  if (cell[`is${side}Default`]()) return null;
  return cell[`is${side}RGB`]() ? [value >> 16, (value >> 8) & 255, value & 255] : value;
}

function describe(cell) {
  const flags = [cell.isBold(), cell.isItalic(), cell.isUnderline(), cell.isInverse()].map(Boolean);
  return [cell.getWidth() ? cell.getChars() || " " : "", color(cell, "Fg"), color(cell, "Bg"), ...flags];
}

async function main() {
  for await (const line of require("readline").createInterface({ input: process.stdin })) {
    const { rows, cols, text } = JSON.parse(line);
    const terminal = new Terminal({ rows, cols, scrollback: 0, allowProposedApi: true, logLevel: "off" });
    terminal.loadAddon(new Unicode11Addon());
    terminal.unicode.activeVersion = "11";
    terminal._core.writeSync(text); // the public call waits for a timer, a thousand times over
    const buffer = terminal.buffer.active;
    const row = (y) => Array.from({ length: cols }, (_, x) => describe(buffer.getLine(buffer.baseY + y).getCell(x)));
    const cells = Array.from({ length: rows }, (_, y) => row(y));
    console.log(JSON.stringify({ cells, cursor: [buffer.cursorY, Math.min(buffer.cursorX, cols - 1)] }));
    terminal.dispose();
  }
}

main();
