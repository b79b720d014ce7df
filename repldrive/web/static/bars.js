// The tabs above the terminal, and the bars below it.

import { ACCESS, clock, ending, Phase } from "./facts.js";
import { steady } from "./steady.js";

/** With more tabs than this, each shows only a dot for its phase. */
const ROOMY = 6;

const Tab = {
  components: { Phase },
  directives: { steady },
  props: ["session", "number", "isCurrent"],
  emits: ["select", "close"],
  template: `
    <div class="tab" :class="{ calling: session.need }" role="tab" tabindex="0" :aria-selected="isCurrent"
         :title="[session.name, session.status.phase, session.command].join('\\n')"
         @click="$emit('select', session)" @keydown.enter.self.prevent="$emit('select', session)"
         @mouseup.middle.prevent @auxclick.prevent="$event.button === 1 && $emit('close', session)">
      <span v-if="number < 10" class="number">{{ number }}</span>
      <bdi class="name">{{ session.name }}</bdi>
      <q-icon v-if="session.status.access !== 'collaborate'" :name="ACCESS[session.status.access].icon" />
      <Phase :status="session.status" />
      <span v-if="session.status.queued.length" class="count" title="Queued writes">
        {{ session.status.queued.length }}
      </span>
      <button v-if="isCurrent" v-steady class="icon small" :aria-label="'Close ' + session.name"
              @click.stop="$emit('close', session)"><q-icon name="close" /></button>
    </div>`,
  setup: () => ({ ACCESS }),
};

export const Tabs = {
  components: { Tab },
  props: ["sessions", "current"],
  emits: ["select", "close"],
  template: `
    <div class="tabs" :class="{ many: sessions.length > ROOMY }" role="tablist" aria-label="Sessions"
         @wheel.passive="$el.scrollLeft += $event.deltaY">
      <Tab v-for="(session, index) in sessions" :key="session.id" :session="session" :number="index + 1"
           :isCurrent="session.id === current" @select="select" @close="close" />
    </div>`,
  setup: () => ({ ROOMY }),
  watch: {
    current: {
      flush: "post",
      handler() {
        this.$el.querySelector("[aria-selected=true]")?.scrollIntoView({ inline: "nearest", block: "nearest" });
      },
    },
  },
  methods: {
    select(session) {
      this.$emit("select", session);
    },
    close(session) {
      this.$emit("close", session);
    },
  },
};

export const StatusBar = {
  props: ["session", "size"],
  emits: ["act", "fit"],
  template: `
    <footer class="status">
      <template v-if="status?.phase === 'exited'">
        <span class="holder" :class="{ failed: status.exit_code }" role="status">
          <q-icon name="stop_circle" />{{ ending(status) }}
        </span>
      </template>
      <template v-else-if="status">
        <template v-if="isShared">
          <button :disabled="status.hold === 'kept'" @click="$emit('act', 'TakeOver')">Take over</button>
          <button :disabled="!status.hold" @click="$emit('act', 'HandBack')">Hand back</button>
        </template>
        <span class="holder" :class="{ mine: status.hold }">
          <q-icon :name="status.hold || !isShared ? 'person' : 'smart_toy'" />
          <span class="words"><span role="status">{{ holder }}</span> <span class="until">{{ until }}</span></span>
        </span>
      </template>
      <span v-if="session" class="where"><bdi class="title">{{ session.title }}</bdi><bdi>{{ session.cwd }}</bdi></span>
      <template v-if="status && status.phase !== 'exited'">
        <button class="quiet" aria-label="Fit" title="Resize the session to this window" @click="$emit('fit')">
          <q-icon name="fit_screen" /><span class="optional">Fit</span><span class="size">{{ size?.join("×") }}</span>
        </button>
        <div class="switch" role="radiogroup" aria-label="The agent's access">
          <button v-for="(access, level) in ACCESS" role="radio" :aria-checked="level === status.access"
                  :aria-label="level" :title="access.meaning" @click="$emit('act', 'Allow', { level })">
            <q-icon :name="access.icon" /><span class="optional">{{ level }}</span>
          </button>
        </div>
      </template>
    </footer>`,
  setup: () => ({ ACCESS, ending }),
  computed: {
    status() {
      return this.session?.status;
    },
    isShared() {
      return this.status.access === "collaborate";
    },
    holder() {
      if (!this.isShared) return "Only you can type";
      return this.status.hold ? "You have the keyboard" : "The agent has the keyboard";
    },
    until() {
      const { hold } = this.status;
      if (!hold || !this.isShared) return "";
      if (hold === "lease") return `for ${Math.max(Math.floor(this.session.lease_ends_at - clock.now), 1)} s more`;
      return hold === "kept" ? "until you hand back" : "until you finish your line";
    },
  },
};

/** For a touch screen, whose keyboard lacks these keys, and whose word suggestions garble what a terminal gets. */
export const KeyBar = {
  props: ["hasLine"],
  emits: ["keys", "arrow", "line"],
  template: `
    <div class="keybar repeats">
      <div class="line">
        <button v-for="(keys, name) in KEYS" @click="$emit('keys', keys)">{{ name }}</button>
        <button v-for="(letter, name) in ARROWS" :aria-label="name" @click="$emit('arrow', letter)">
          <q-icon :name="'keyboard_arrow_' + name.toLowerCase()" />
        </button>
      </div>
      <div v-show="hasLine" class="line">
        <input ref="line" aria-label="A line to type" placeholder="A line to type" autocomplete="off"
               autocapitalize="off" autocorrect="off" spellcheck="false" enterkeyhint="send" @keydown.enter="enter">
        <button class="primary" @click="enter">Enter</button>
      </div>
    </div>`,
  setup: () => ({
    KEYS: { Esc: "\x1b", Tab: "\t", "Ctrl-C": "\x03", "Ctrl-D": "\x04" },
    ARROWS: { Left: "D", Down: "B", Up: "A", Right: "C" },
  }),
  methods: {
    enter() {
      this.$emit("line", this.$refs.line.value);
      this.$refs.line.value = "";
    },
  },
};
