// A shortcut is written "Ctrl+Alt+Meta+Shift+N", and names the key's place, so that it works in any layout.

export function shortcutOf(event) {
  const held = { Ctrl: event.ctrlKey, Alt: event.altKey, Meta: event.metaKey, Shift: event.shiftKey };
  const isModifier = ["Control", "Alt", "Meta", "Shift"].includes(event.key);
  if (isModifier || event.getModifierState("AltGraph") || !(held.Ctrl || held.Alt || held.Meta)) return null;
  return [...Object.keys(held).filter((name) => held[name]), event.code.replace(/^(Key|Digit)/, "")].join("+");
}

/** The action's name, or a tab's number, or undefined. */
export function actionOf(shortcut, settings) {
  const setting = Object.keys(settings).find((name) => name.startsWith("key_") && settings[name] === shortcut);
  if (setting) return setting === "key_first_tab" ? 1 : setting.slice("key_".length);
  const [, modifiers, digit] = shortcut.match(/^(.*\+)([2-9])$/) ?? [];
  return settings.key_first_tab === `${modifiers}1` ? Number(digit) : undefined;
}

export const spelled = (shortcut) => shortcut.replace("Arrow", "").replaceAll("+", " + ");
