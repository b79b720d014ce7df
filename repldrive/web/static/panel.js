// The page. It chooses which session is shown; web/page.py takes its messages and calls its methods.
// Text from a session or a person is only ever interpolated, which Vue escapes.

import { needsPerson, StatusBar, Tabs } from "repldrive-panel/bars.js";
import { ring } from "repldrive-panel/bell.js";
import { Cards } from "repldrive-panel/cards.js";
import { Question, Settings } from "repldrive-panel/dialogs.js";
import { Screen } from "repldrive-panel/screen.js";
import { actionOf, shortcutOf, spelled } from "repldrive-panel/shortcuts.js";
import { applyTheme, systemIsDark } from "repldrive-panel/themes.js";

/** The socket takes a megabyte at a time, and a character may grow to seven bytes on the way. */
const PIECES = /[^]{1,16384}/gu;
/** Characters. A program takes a terminal's input slowly, and a longer paste is most likely a slip. */
const MAX_PASTE = 1_000_000;
const NOTICE_MILLISECONDS = 8000;
/** With these the browser pastes by itself, and asks for no permission. */
const NATIVE_PASTE = navigator.platform.startsWith("Mac") ? ["Meta+V"] : ["Ctrl+V", "Ctrl+Shift+V"];

export default {
  components: { Cards, Question, Settings, StatusBar, Tabs },
  props: { server: String, terminalId: Number, firstSettings: Object },
  emits: ["message"],
  template: `
    <div class="panel">
      <nav>
        <span class="brand" :title="'The server ' + server"><span class="logo">❯</span>
          <span>{{ server === "default" ? "repldrive" : server }}</span></span>
        <Tabs :tabs="liveTabs" :current="current?.name" @select="select" @close="close" />
        <button class="icon" aria-label="New terminal" :title="hint('New terminal', 'new')" @click="open">
          <q-icon name="add" />
        </button>
        <button class="icon last" aria-label="Settings" :title="hint('Settings', 'settings')" @click="showSettings">
          <q-icon name="tune" />
        </button>
      </nav>
      <div v-if="isOffline" class="banner" role="alert"><q-icon name="link_off" />
        <span>The connection to the panel is lost, and keys are not sent. Trying again…</span></div>
      <div v-else-if="trouble" class="banner" role="alert"><q-icon name="cloud_off" />
        <span class="sentence">{{ trouble }}</span></div>
      <div v-if="faults.length" class="banner mild" role="alert"><q-icon name="warning" />
        <span>Some settings could not be read, and have their defaults. {{ faults.join("; ") }}</span>
        <button class="icon small" aria-label="Dismiss" @click="faults = []"><q-icon name="close" /></button></div>
      <main :class="{ offline: isOffline }">
        <div class="stage" @click="focusUnlessSelecting">
          <div ref="frame" class="frame" :class="{ blank: !current }" @paste.capture.stop.prevent="pasted"
               @contextmenu="rightClicked" @mouseup="settings.copy_on_select && copy()"><slot /></div>
        </div>
        <Cards v-if="shown" :key="shown.pid" :session="shown" @act="send" @done="focus" />
        <div v-if="tabs && !tabs.length" class="empty">
          <span class="logo">❯</span>
          <h1>{{ trouble ? "Waiting for the server" : "No sessions yet" }}</h1>
          <p>What an agent or a script starts on this server appears here.</p>
          <code>repldrive {{ server === "default" ? "" : "-L " + server + " " }}new py -- python3</code>
          <button class="primary" @click="open">Open a terminal</button>
        </div>
      </main>
      <StatusBar :tab="current" :session="shown" @act="act" @keyboard="toggleKeyboard" @fit="fit" />
      <Settings ref="settings" :settings="editedSettings" @set="set" @close="focus" />
      <Question ref="question" />
      <div ref="notice" class="notice sentence" popover="manual" role="alert">{{ notice }}</div>
    </div>`,

  data() {
    return {
      settings: this.firstSettings,
      edits: [], // changes of settings that await their reply
      editCount: 0,
      faults: [],
      tabs: null,
      trouble: "",
      session: null,
      chosen: null,
      isOffline: false,
      notice: "",
    };
  },

  computed: {
    current() {
      return this.tabs?.find((tab) => isSame(tab, this.chosen));
    },
    shown() {
      return this.current && isSame(this.session, this.chosen) ? this.session : null;
    },
    /** The frames of the session that is shown are newer than the listing. */
    liveTabs() {
      const status = this.shown?.status;
      const live = status && { ...status, queued: status.queued.length };
      return (this.tabs ?? []).map((tab) => (tab === this.current ? { ...tab, ...live } : tab));
    },
    editedSettings() {
      return { ...this.settings, ...Object.fromEntries(this.edits.map(({ name, value }) => [name, value])) };
    },
    title() {
      const caller = this.liveTabs.find((tab) => needsPerson(tab.phase));
      return [caller ? `● ${caller.name} needs you` : this.current?.name, "repldrive"].filter(Boolean).join(" – ");
    },
  },

  watch: {
    settings: "configure",
    tabs: "keepChoice",
    title(title) {
      document.title = title;
    },
    liveTabs(tabs, before) {
      const wasCalling = (tab) => before.some((old) => isSame(old, tab) && needsPerson(old.phase));
      if (before.length && tabs.some((tab) => needsPerson(tab.phase) && !wasCalling(tab))) this.ring();
    },
  },

  async mounted() {
    applyTheme(this.settings.theme);
    await this.$nextTick(); // NiceGUI's own mounting comes after ours
    this.terminal = getElement(this.terminalId).terminal;
    this.screen = new Screen(this.terminal, this.$refs.frame);
    this.configure();
    this.terminal.onData((keys) => {
      for (const text of keys.toWellFormed().match(PIECES) ?? []) this.send("Keys", { text });
    });
    systemIsDark.addEventListener("change", this.configure);
    window.addEventListener("keydown", this.pressed, { capture: true });
    window.socket.on("disconnect", () => (this.isOffline = true));
  },

  methods: {
    // Called from Python

    connected() {
      this.isOffline = false;
      this.edits = [];
      if (this.chosen) this.send("Show", this.chosen);
    },
    update(state) {
      Object.assign(this, state);
    },
    settled(number) {
      this.edits = this.edits.filter((edit) => edit.number > number);
    },
    paint(painting) {
      this.screen.paint(painting, () => this.send("Painted", { number: painting.number }));
    },
    opened(name) {
      this.awaited = name;
      this.keepChoice(this.tabs, this.tabs);
    },
    ring() {
      ring(this.settings.bell, this.$refs.frame);
    },
    tell(text) {
      const { notice } = this.$refs;
      this.notice = text;
      notice.togglePopover(false); // so that it comes out above a dialog that has opened since
      notice.togglePopover(true);
      clearTimeout(this.noticeTimer);
      this.noticeTimer = setTimeout(() => notice.togglePopover(false), NOTICE_MILLISECONDS);
    },

    // Sessions

    send(type, fields) {
      // The socket would keep it for later, and by then a key may answer another question.
      if (window.socket.connected) this.$emit("message", { type, ...fields });
    },
    act(type, fields) {
      if (this.current) this.send(type, fields);
      this.focus();
    },
    select(tab) {
      if (!tab) return;
      if (!isSame(tab, this.chosen)) this.show(tab);
      this.focus();
    },
    show({ name, pid }) {
      this.chosen = { name, pid };
      sessionStorage.setItem("session", name);
      this.send("Show", this.chosen);
    },
    keepChoice(tabs, before) {
      const named = (name) => tabs?.find((tab) => tab.name === name);
      if (named(this.awaited)) {
        this.select(named(this.awaited));
        this.awaited = null;
      } else if (!this.current) {
        const place = Math.max(before?.findIndex((tab) => isSame(tab, this.chosen)) ?? 0, 0);
        const next = named(sessionStorage.getItem("session")) ?? tabs?.[Math.min(place, tabs.length - 1)];
        const isExpected = !this.chosen || isSame(this.chosen, this.closed);
        // What the person is typing was meant for the session that has gone.
        this.terminal.blur();
        if (next) this.show(next);
        if (next && isExpected) this.focus();
      }
    },
    step(by) {
      if (this.current) this.select(this.tabs.at((this.tabs.indexOf(this.current) + by) % this.tabs.length));
    },
    open() {
      this.send("New", this.screen.room());
    },
    async close({ name, pid, phase }) {
      const question = [`Close ${name}?`, "This ends the program and all that it started.", "Close it"];
      if (phase !== "exited" && this.settings.confirm_close && !(await this.$refs.question.ask(...question))) return;
      this.closed = { name, pid };
      this.send("Close", this.closed);
    },
    fit() {
      this.act("Fit", this.screen.room());
    },
    toggleKeyboard() {
      if (this.shown) this.act("Hold", { is_held: this.shown.status.keyboard !== "human" });
    },

    // The keyboard and the clipboard

    async focus() {
      await this.$nextTick();
      const field = this.$el.querySelector("input[type=password]");
      (field?.offsetParent ? field : this.terminal).focus();
    },
    focusUnlessSelecting() {
      if (!this.terminal.hasSelection()) this.terminal.focus();
    },
    pressed(event) {
      const shortcut = shortcutOf(event);
      const action = shortcut && !document.querySelector("dialog[open]") && actionOf(shortcut, this.settings);
      const isForClipboard = action === "copy" || action === "paste";
      if (!action || (isForClipboard && event.target !== this.terminal.textarea)) return;
      // So that Ctrl+C can be the shortcut, and still interrupt.
      if (action === "copy" && !event.shiftKey && !this.terminal.hasSelection()) return;
      event.stopPropagation();
      if (action === "paste" && NATIVE_PASTE.includes(shortcut)) return;
      event.preventDefault();
      const actions = {
        new: this.open,
        close: () => this.current && this.close(this.current),
        next: () => this.step(1),
        previous: () => this.step(-1),
        keyboard: this.toggleKeyboard,
        fit: this.fit,
        settings: this.showSettings,
        copy: () => this.copy().then(() => this.terminal.clearSelection()),
        paste: this.pasteFromClipboard,
      };
      if (!event.repeat) typeof action === "number" ? this.select(this.tabs?.[action - 1]) : actions[action]();
    },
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
      if (runsAtOnce && this.settings.confirm_paste && !(await this.$refs.question.ask(...question))) return;
      if (target !== this.chosen) return this.tell("that session has gone; nothing was pasted");
      // A control character could end a bracketed paste early, and have the rest taken for keys.
      this.terminal.paste(text.replace(/[\0-\x08\x0b\x0c\x0e-\x1f\x7f]/g, ""));
    },

    // Settings

    set(name, value) {
      const edit = { number: ++this.editCount, name, value };
      this.edits.push(edit);
      this.send("Set", edit);
    },
    configure() {
      this.screen.configure(this.settings, applyTheme(this.settings.theme));
    },
    showSettings() {
      this.$refs.settings.$el.showModal();
    },
    hint(label, action) {
      const shortcut = this.settings[`key_${action}`];
      return shortcut ? `${label} (${spelled(shortcut)})` : label;
    },
  },
};

function isSame(one, other) {
  return Boolean(one && other) && one.name === other.name && one.pid === other.pid;
}
