// The settings, and the question before something that cannot be undone.

import { shortcutOf, spelled } from "./shortcuts.js";

// A setting's control follows from the type of its value. settings.py says what is valid.
const SECTIONS = {
  Appearance: {
    theme: { label: "Theme", choices: ["system", "light", "dark", "solarized-light", "solarized-dark"] },
    font_family: { label: "Font", placeholder: "System monospace" },
    font_size: { label: "Font size" },
    shrink_to_fit: { label: "Shrink the font to show a large session" },
    cursor_style: { label: "Cursor", choices: ["block", "bar", "underline"] },
    cursor_blink: { label: "Blink the cursor" },
  },
  Behaviour: {
    lease_seconds: { label: "Idle seconds until the keyboard returns" },
    scrollback: { label: "Rows of scrollback" },
    bell: { label: "Bell", choices: ["flash", "sound", "off"] },
    notifications: { label: "Notify when a session needs you" },
    confirm_close: { label: "Ask before closing a running session" },
  },
  "Copy and paste": {
    copy_on_select: { label: "Copy on select" },
    right_click_pastes: { label: "Paste on right click" },
    confirm_paste: { label: "Ask before a paste that would run at once" },
  },
  Shortcuts: {
    key_new: { label: "New terminal" },
    key_close: { label: "Close the session" },
    key_next: { label: "Next tab" },
    key_previous: { label: "Previous tab" },
    key_first_tab: { label: "Tab 1, and likewise to 9" },
    key_overview: { label: "Overview" },
    key_next_need: { label: "Next that needs you" },
    key_leave: { label: "Leave the terminal for the page" },
    key_keyboard: { label: "Take over or hand back" },
    key_fit: { label: "Fit to the window" },
    key_settings: { label: "Open the settings" },
    key_copy: { label: "Copy" },
    key_paste: { label: "Paste" },
  },
};

export const labelOf = (name) => Object.values(SECTIONS).find((fields) => name in fields)[name].label;

export const Settings = {
  props: ["settings"],
  emits: ["set"],
  template: `
    <dialog class="settings" aria-label="Settings" @mousedown.self="$el.close()">
      <div class="sheet">
        <header>
          <h2>Settings</h2>
          <button class="icon" aria-label="Close the settings" @click="$el.close()"><q-icon name="close" /></button>
        </header>
        <section v-for="(fields, heading) in SECTIONS">
          <h3>{{ heading }}</h3>
          <label v-for="(field, name) in fields">
            <span>{{ field.label }}</span>
            <select v-if="field.choices" :name="name" :value="settings[name]" @change="set(name, $event.target.value)">
              <option v-for="choice in field.choices" :value="choice">{{ titled(choice) }}</option>
            </select>
            <input v-else-if="name.startsWith('key_')" :name="name" class="shortcut" readonly placeholder="None"
                   :value="spelled(settings[name])" @keydown="record(name, $event)">
            <input v-else-if="typeof settings[name] === 'boolean'" :name="name" type="checkbox" role="switch"
                   :checked="settings[name]" @change="set(name, $event.target.checked)">
            <input v-else-if="typeof settings[name] === 'number'" :name="name" type="number" v-stored="settings[name]"
                   @change="set(name, $event.target.valueAsNumber)" @blur="$event.target.value = settings[name]">
            <input v-else :name="name" :placeholder="field.placeholder" v-stored="settings[name]" spellcheck="false"
                   @change="set(name, $event.target.value.trim())" @blur="$event.target.value = settings[name]">
          </label>
        </section>
        <p>To change a shortcut, click it and press the keys. Backspace removes it.</p>
      </div>
    </dialog>`,
  setup: () => ({ SECTIONS, spelled }),
  directives: {
    // `:value` would wipe what is being typed whenever a reply comes. The field catches up when it is left.
    stored(input, { value }) {
      if (input !== document.activeElement) input.value = value;
    },
  },
  methods: {
    titled: (choice) => choice[0].toUpperCase() + choice.slice(1).replace("-", " "),
    set(name, value) {
      this.$emit("set", name, value);
    },
    record(name, event) {
      const shortcut = shortcutOf(event) ?? (event.key === "Backspace" ? "" : null);
      if (shortcut === null) return;
      event.preventDefault();
      this.set(name, shortcut);
    },
  },
};

export const Question = {
  data: () => ({ heading: "", text: "", verb: "" }),
  template: `
    <dialog class="question" :aria-label="heading" @close="resolve($el.returnValue === 'yes')">
      <h2>{{ heading }}</h2>
      <p>{{ text }}</p>
      <div class="line">
        <button autofocus @click="$el.close()">Cancel</button>
        <button class="primary" @click="$el.close('yes')">{{ verb }}</button>
      </div>
    </dialog>`,
  methods: {
    ask(heading, text, verb) {
      Object.assign(this, { heading, text, verb });
      this.$el.returnValue = "";
      this.$el.showModal();
      return new Promise((resolve) => (this.resolve = resolve));
    },
  },
};
