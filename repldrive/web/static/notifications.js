// The browser's notifications: one for each session that needs the person, while they are looking elsewhere.

import { asText, headingOf } from "./needs.js";

const MAX_BODY = 200;

/** By a session's id. */
const shown = new Map();

export const mayNotify = () => window.Notification?.permission === "granted";

export async function askToNotify() {
  return (await window.Notification?.requestPermission()) === "granted";
}

export function notify({ id, name, need }, onClick) {
  if (!mayNotify() || document.hasFocus()) return;
  const { tool, text } = need.dialog;
  const body = (tool ? `${tool.name}: ${asText(Object.values(tool.input)[0] ?? "")}` : text).slice(0, MAX_BODY);
  let notification;
  try {
    notification = new Notification(`${name}: ${headingOf(need).toLowerCase()}`, { body, tag: id });
  } catch {
    return; // on Android, only a service worker may
  }
  shown.set(id, notification);
  notification.onclick = () => {
    window.focus();
    onClick();
  };
}

export function withdrawAllBut(callers) {
  for (const [id, notification] of shown) {
    if (!callers.some((session) => session.id === id) && shown.delete(id)) notification.close();
  }
}
