// The page. It chooses what is shown; web/page.py takes its messages and calls its methods.
// Text from a session or a person is only ever interpolated, which Vue escapes.

import { KeyBar, StatusBar, Tabs } from "repldrive-panel/bars.js";
import { ring } from "repldrive-panel/bell.js";
import { Cards } from "repldrive-panel/cards.js";
import { clipboard } from "repldrive-panel/clipboard.js";
import { labelOf, Question, Settings } from "repldrive-panel/dialogs.js";
import { isTouch, setClock } from "repldrive-panel/facts.js";
import { askToNotify, mayNotify, notify, withdrawAllBut } from "repldrive-panel/notifications.js";
import { callersAmong, Overview } from "repldrive-panel/overview.js";
import { Screen } from "repldrive-panel/screen.js";
import { actionOf, shortcutOf, spelled } from "repldrive-panel/shortcuts.js";
import { guardClicks, noteMoves } from "repldrive-panel/steady.js";
import { applyTheme, systemIsDark } from "repldrive-panel/themes.js";

/** The socket takes a megabyte at a time, and a character may grow to seven bytes on the way. */
const PIECES = /[^]{1,16384}/gu;
const NOTICE_MILLISECONDS = 8000;
/** With these the browser pastes by itself, and asks for no permission. */
const NATIVE_PASTE = navigator.platform.startsWith("Mac") ? ["Meta+V"] : ["Ctrl+V", "Ctrl+Shift+V"];
/** What is chosen in the place of a session's id. */
const [OVERVIEW, GONE] = ["overview", "gone"];

export default {
  components: { Cards, KeyBar, Overview, Question, Settings, StatusBar, Tabs },
  props: { server: String, terminalId: Number, firstSettings: Object },
  emits: ["message"],
  template: `
    <div class="panel">
      <nav>
        <button class="brand" aria-label="Overview" :aria-pressed="isOverview" :title="hint('Overview', 'overview')"
                @click="showOverview">
          <span class="logo">❯</span><span class="optional">{{ server === "default" ? "Overview" : server }}</span>
          <span class="count" :class="{ none: !callers.length }">{{ callers.length }}</span>
        </button>
        <Tabs :sessions="sessions" :current="chosen" @select="select" @close="close" />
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
        <span>Some settings could not be used. {{ faults.join("; ") }}</span>
        <button class="icon small" aria-label="Dismiss" @click="faults = []"><q-icon name="close" /></button></div>
      <div class="view" :class="{ offline: isOffline }">
        <main :inert="isOverview">
          <div class="stage" @click="focusUnlessSelecting">
            <div ref="frame" class="frame" :class="{ blank: !current || painted !== chosen }"
                 @paste.capture.stop.prevent="pasted" @contextmenu="rightClicked"
                 @mouseup="settings.copy_on_select && copy()"><slot /></div>
            <button v-if="isBehind" class="primary behind" @click.stop="terminal.scrollToBottom()">
              <q-icon name="arrow_downward" />New output
            </button>
          </div>
          <Cards v-if="current" :key="chosen" :session="current" :wholeTexts="wholeTexts" @act="send" @done="focus" />
        </main>
        <KeyBar v-if="current && current.status.phase !== 'exited'" :key="chosen"
                :hasLine="current.status.phase !== 'password'" @keys="terminal.input($event)" @arrow="pressArrow"
                @line="enterLine" />
        <StatusBar :session="current" :size="size" @act="act" @fit="fit" />
        <Overview v-if="isOverview" ref="overview" :sessions="sessions" :isNotifying="isNotifying"
                  :nextHint="hint('Next that needs you', 'next_need')" @act="send" @select="select" @close="close"
                  @notify="set('notifications', !isNotifying)" />
        <div v-if="isLoaded && !sessions.length" class="empty">
          <span class="logo">❯</span>
          <h1>{{ trouble ? "Waiting for the server" : "No sessions yet" }}</h1>
          <p>What an agent or a script starts on this server appears here.</p>
          <code>repldrive {{ server === "default" ? "" : "-L " + server + " " }}new py -- python3</code>
          <button class="primary" @click="open">Open a terminal</button>
        </div>
      </div>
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
      mayNotify: mayNotify(),
      sessions: [],
      isLoaded: false,
      trouble: "",
      chosen: null,
      painted: null, // the session that the terminal shows
      size: null,
      isBehind: false,
      wholeTexts: {}, // of long queued writes
      isOffline: false,
      notice: "",
    };
  },

  computed: {
    current() {
      return this.sessions.find((session) => session.id === this.chosen);
    },
    isOverview() {
      return this.chosen === OVERVIEW && this.sessions.length > 0;
    },
    callers() {
      return callersAmong(this.sessions);
    },
    isNotifying() {
      return this.settings.notifications && this.mayNotify;
    },
    editedSettings() {
      return { ...this.settings, ...Object.fromEntries(this.edits.map(({ name, value }) => [name, value])) };
    },
    title() {
      const { length, 0: first } = this.callers;
      const who = length > 1 ? `${first.name} and ${length - 1} more need` : `${first?.name} needs`;
      return [length ? `(${length}) ${who} you` : this.current?.name, "repldrive"].filter(Boolean).join(" – ");
    },
  },

  watch: {
    settings(settings, before) {
      this.configure();
      if (settings.font_size !== before.font_size && this.current && this.screen.isShrunk()) {
        this.set("shrink_to_fit", false);
        this.tell("the font is no longer shrunk to fit, so that it has the size that you chose");
      }
    },
    title(title) {
      document.title = title;
    },
  },

  updated: noteMoves,

  async mounted() {
    applyTheme(this.settings.theme);
    guardClicks();
    await this.$nextTick(); // NiceGUI's own mounting comes after ours
    this.terminal = getElement(this.terminalId).terminal;
    this.screen = new Screen(this.terminal, this.$refs.frame, (isBehind) => (this.isBehind = isBehind));
    this.configure();
    this.terminal.onData((keys) => {
      const pieces = (this.current && keys.toWellFormed().match(PIECES)) ?? [];
      for (const text of pieces) this.send("Keys", { session: this.chosen, text });
    });
    systemIsDark.addEventListener("change", this.configure);
    window.addEventListener("keydown", this.pressed, { capture: true });
    window.socket.on("disconnect", () => (this.isOffline = true));
  },

  methods: {
    ...clipboard,

    // Called from Python

    connected() {
      this.isOffline = false;
      this.edits = [];
      if (this.current) this.send("Show", { session: this.chosen });
    },
    update(state) {
      Object.assign(this, state);
    },
    settled(number) {
      this.edits = this.edits.filter((edit) => edit.number > number);
    },
    async survey({ number, content: { moment, ids, changed } }) {
      const before = this.sessions;
      const known = new Map(before.map((session) => [session.id, session]));
      for (const summary of changed) {
        const session = Object.freeze({ ...summary, ...summary.ref }); // Vue need not watch inside it
        if (this.isLoaded && session.need) this.call(session, known.get(session.id)?.need);
        known.set(session.id, session);
      }
      setClock(moment.time);
      this.sessions = ids.map((id) => known.get(id));
      this.isLoaded = true;
      this.keepChoice(before);
      withdrawAllBut(this.callers);
      await this.$nextTick();
      this.send("Taken", { number });
    },
    paint({ number, content }) {
      if (content.session !== this.chosen) return;
      if (content.resetTo) [this.painted, this.size] = [content.session, content.resetTo];
      this.screen.paint(content, () => this.send("Taken", { number }));
    },
    read({ id, text }) {
      this.wholeTexts[id] = text;
    },
    opened(name) {
      this.awaited = name;
      this.keepChoice(this.sessions);
    },
    ring() {
      ring(this.settings.bell, this.$refs.overview?.$el ?? this.$refs.frame);
    },
    tell(text) {
      const { notice } = this.$refs;
      this.notice = text;
      notice.togglePopover(false); // so that it comes out above a dialog that has opened since
      notice.togglePopover(true);
      clearTimeout(this.noticeTimer);
      this.noticeTimer = setTimeout(() => notice.togglePopover(false), NOTICE_MILLISECONDS);
    },
    tellOfSetting({ name, text }) {
      this.tell(`“${labelOf(name)}” ${text}`);
    },

    // What is shown

    choose(id) {
      if (id === this.chosen) return;
      [this.chosen, this.wholeTexts] = [id, {}];
      sessionStorage.setItem("chosen", id);
      this.screen.leave();
      this.send("Show", { session: id === OVERVIEW ? null : id });
    },
    select(session) {
      if (!session) return;
      this.choose(session.id);
      this.focus();
    },
    showOverview() {
      if (this.sessions.length) this.choose(OVERVIEW);
    },
    keepChoice(before) {
      const { sessions, chosen } = this;
      const opened = sessions.find((session) => session.name === this.awaited);
      if (opened) {
        this.awaited = null;
        return this.select(opened);
      }
      if (this.current || this.isOverview) return;
      // What the person is typing was meant for the session that has gone.
      this.terminal.blur();
      const isExpected = !chosen || chosen === this.closed;
      if (!sessions.length) return (this.chosen = isExpected ? null : GONE);
      const [place, stored] = [before.findIndex(({ id }) => id === chosen), sessionStorage.getItem("chosen")];
      const neighbour = sessions.find(({ name }) => name === before[place]?.name) ?? sessions[place] ?? sessions.at(-1);
      const isKnown = stored === OVERVIEW || sessions.some(({ id }) => id === stored);
      this.choose(isKnown ? stored : place < 0 && sessions.length > 1 ? OVERVIEW : neighbour.id);
      if (isExpected) this.focus();
    },
    step(by) {
      const place = this.current ? this.sessions.indexOf(this.current) : Math.min(-by, 0);
      this.select(this.sessions.at((place + by) % this.sessions.length));
    },
    goToNextNeed() {
      const { callers } = this;
      if (!callers.length) return this.tell("nothing needs you");
      if (this.isOverview) return this.$refs.overview.focusNext();
      this.select(callers[(callers.indexOf(this.current) + 1) % callers.length]);
    },
    call(session, lastNeed) {
      const isTheirOwnDoing = session.id === this.chosen && session.status.hold && document.hasFocus();
      if (isTheirOwnDoing || lastNeed?.dialog.id === session.need.dialog.id) return;
      if (!lastNeed) this.ring();
      if (this.isNotifying) notify(session, () => this.select(session));
    },

    // Acting on a session

    send(type, fields) {
      // The socket would keep it for later, and by then a key may answer another question.
      if (window.socket.connected) this.$emit("message", { type, ...fields });
    },
    act(type, fields) {
      if (this.current) this.send(type, { session: this.chosen, ...fields });
      this.focus();
    },
    open() {
      this.send("New", this.screen.room());
    },
    async close({ id, name, status }) {
      const hasExited = status.phase === "exited";
      const loss = hasExited ? "Its last screen goes with it." : "This ends the program and all that it started.";
      const asks = this.settings.confirm_close && (!hasExited || isTouch.matches);
      if (asks && !(await this.ask(`Close ${name}?`, loss, "Close it"))) return;
      this.closed = id;
      this.send("Close", { session: id });
    },
    async ask(heading, text, verb) {
      const chosen = this.chosen;
      const answer = await this.$refs.question.ask(heading, text, verb);
      chosen === this.chosen ? this.focus() : document.activeElement.blur();
      return answer;
    },
    fit() {
      this.act("Fit", this.screen.room());
    },

    // The keyboard

    async focus() {
      await this.$nextTick();
      if (!this.current || isTouch.matches) return; // there it would bring up a keyboard over what is to be read
      const field = this.$el.querySelector("input[type=password]");
      (field?.offsetParent ? field : this.terminal).focus();
    },
    focusUnlessSelecting() {
      if (!this.terminal.hasSelection()) this.terminal.focus();
    },
    pressArrow(letter) {
      this.terminal.input((this.terminal.modes.applicationCursorKeysMode ? "\x1bO" : "\x1b[") + letter);
    },
    enterLine(text) {
      if (text) this.paste(text);
      this.terminal.input("\r");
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
        overview: this.showOverview,
        next_need: this.goToNextNeed,
        leave: () => this.$el.querySelector("[aria-selected=true]")?.focus(),
        keyboard: () => this.act(this.current?.status.hold ? "HandBack" : "TakeOver"),
        fit: this.fit,
        settings: this.showSettings,
        copy: () => this.copy().then(() => this.terminal.clearSelection()),
        paste: this.pasteFromClipboard,
      };
      if (!event.repeat) typeof action === "number" ? this.select(this.sessions[action - 1]) : actions[action]();
    },

    // Settings

    async set(name, value) {
      if (name === "notifications" && value && !(this.mayNotify = await askToNotify())) {
        this.tell("the browser does not let this page show notifications");
        value = false;
      }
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
