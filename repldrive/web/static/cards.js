// Beside a terminal, what waits for the person: the program's question, and the agent's queued writes.

import { counted, Exact } from "./facts.js";
import { headingOf, Need } from "./needs.js";
import { steady } from "./steady.js";

const ACTIONS = {
  send: "Command",
  run: "Command",
  send_command: "Command",
  submit: "Command",
  send_text: "Text",
  paste: "Paste",
  send_keys: "Keys",
  send_enter: "Enter",
  send_secret: "Password",
  choose: "Choice",
  interrupt: "Interrupt",
  click: "Click",
  scroll: "Scroll",
  finish: "Answer",
  wait_for_ready: "Answer",
};

const Card = {
  props: ["icon", "heading"],
  data: () => ({ isFolded: false }),
  template: `
    <section class="card" :aria-label="heading">
      <header>
        <q-icon :name="icon" /><h2 aria-live="assertive">{{ heading }}</h2>
        <button class="icon small" :aria-label="isFolded ? 'Unfold' : 'Fold'" @click="isFolded = !isFolded">
          <q-icon :name="isFolded ? 'expand_more' : 'expand_less'" />
        </button>
      </header>
      <div v-show="!isFolded" class="body"><slot /></div>
    </section>`,
};

const NeedCard = {
  components: { Card, Need },
  props: ["session"],
  emits: ["act", "done"],
  template: `
    <Card class="calling" :icon="session.need.how === 'secret' ? 'key' : 'help'" :heading="headingOf(session.need)">
      <Need :session="session" @act="act" />
    </Card>`,
  setup: () => ({ headingOf }),
  mounted() {
    if (!document.querySelector("dialog[open]")) this.$el.querySelector("[type=password]")?.focus();
  },
  beforeUnmount() {
    // If the question went away while the person was typing, the rest must not land in the terminal.
    if (this.isAnswered && !this.$el.querySelector(".line input")?.value) this.$emit("done");
  },
  methods: {
    act(type, fields) {
      this.isAnswered = true;
      this.$emit("act", type, fields);
    },
  },
};

const Write = {
  components: { Exact },
  directives: { steady },
  props: ["write", "whole"],
  emits: ["act"],
  template: `
    <li>
      <span class="action">{{ ACTIONS[write.action] ?? "Keys" }}</span>
      <span v-if="whole" class="length">{{ counted(whole.length, "character") }}</span>
      <button v-steady @click="$emit('act', 'Cancel')">Cancel</button>
      <Exact v-if="write.text" :text="whole ?? write.text" />
    </li>`,
  setup: () => ({ ACTIONS, counted }),
  mounted() {
    if (this.write.truncated) this.$emit("act", "Read");
  },
};

export const Cards = {
  components: { Card, NeedCard, Write },
  props: ["session", "wholeTexts"],
  emits: ["act", "done"],
  template: `
    <aside class="cards">
      <NeedCard v-if="hasQuestion" :key="session.need.how + session.need.dialog.id" :session="session"
                @act="(...what) => $emit('act', ...what)" @done="$emit('done')" />
      <Card v-if="queued.length" icon="pending_actions" :heading="counted(queued.length, 'queued write')">
        <ol>
          <Write v-for="write in queued" :key="write.id" :write="write" :whole="wholeTexts[write.id]"
                 @act="$emit('act', $event, { session: session.id, id: write.id })" />
        </ol>
        <p>{{ wayOn }}</p>
      </Card>
    </aside>`,
  setup: () => ({ counted }),
  computed: {
    /** Otherwise the terminal beside it says all that a card could. */
    hasQuestion() {
      const { need } = this.session;
      return need && need.how !== "terminal" && (need.how !== "text" || need.dialog.text);
    },
    queued() {
      return this.session.status.queued;
    },
    wayOn() {
      const ways = {
        kept: "The agent goes on when you hand back.",
        lease: "The agent goes on when you stop typing, or hand back.",
        line: "The agent goes on when you enter your line, or discard it.",
      };
      return ways[this.session.status.hold] ?? "Each waits for the one before it.";
    },
  },
};
