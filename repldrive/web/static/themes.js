// The page takes its colours from the terminal's palette; panel.css mixes the shades between.

const NAMES = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const BRIGHT = NAMES.map((name) => `bright${name[0].toUpperCase()}${name.slice(1)}`);
const SOLARIZED =
  "073642 dc322f 859900 b58900 268bd2 d33682 2aa198 eee8d5 586e75 cb4b16 859900 b58900 839496 6c71c4 93a1a1 fdf6e3";

function theme(isDark, background, foreground, accent, sixteen) {
  const colours = sixteen.split(" ").map((hex, index) => [[...NAMES, ...BRIGHT][index], `#${hex}`]);
  const palette = {
    ...Object.fromEntries(colours),
    background,
    foreground,
    cursor: accent,
    cursorAccent: background,
    selectionBackground: `${accent}55`,
  };
  return { isDark, accent, palette };
}

const THEMES = {
  dark: theme(
    true,
    "#14161c",
    "#d9dde7",
    "#7f9cff",
    "2a2e3a f2777f 7fd08f e9c274 78a9ff cb9cf5 66cfd6 c5cad6 6f778b ff959c 9be4a8 f7d78f 9cc0ff ddb8ff 8ce3e8 f5f7fb",
  ),
  light: theme(
    false,
    "#ffffff",
    "#222733",
    "#3d5be0",
    "222733 c9303c 1b7d3c 946200 2358d0 8a3fc7 0d7784 d5d9e2 687083 dc4450 23924a ab7400 3a70e8 a057dc 158c9b f5f7fb",
  ),
  "solarized-dark": theme(true, "#002b36", "#a7b4b4", "#3a9be0", SOLARIZED),
  "solarized-light": theme(false, "#fdf6e3", "#475b62", "#1f76b5", SOLARIZED),
};

export const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** Colours the page, and returns the theme for the terminal. */
export function applyTheme(name) {
  const chosen = THEMES[name] ?? THEMES[systemIsDark.matches ? "dark" : "light"];
  const { background, foreground, red, green, yellow, magenta } = chosen.palette;
  const root = document.documentElement;
  const colours = { background, foreground, red, green, yellow, magenta, accent: chosen.accent };
  for (const [key, colour] of Object.entries(colours)) root.style.setProperty(`--${key}`, colour);
  root.dataset.scheme = root.style.colorScheme = chosen.isDark ? "dark" : "light";
  return chosen;
}
