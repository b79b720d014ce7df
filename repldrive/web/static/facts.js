// Small parts that show a fact about a session, wherever it is shown.

import { reactive } from "vue";

export const ACCESS = {
  collaborate: { icon: "group", meaning: "The agent reads and writes" },
  observe: { icon: "visibility", meaning: "The agent reads, and cannot write" },
  sealed: { icon: "lock", meaning: "The agent neither reads nor writes" },
};

export const isTouch = matchMedia("(pointer: coarse)");

/** Seconds between two drawings of the sessions' ages. Those are all that an idle page spends time on. */
const AGE_STEP = 10;

/** The engine's, in seconds. */
export const clock = reactive({ now: 0, forAges: 0 });
let offset = 0;

function tick() {
  clock.now = Date.now() / 1000 + offset;
  if (Math.abs(clock.now - clock.forAges) >= AGE_STEP - 0.5) clock.forAges = clock.now;
}

setInterval(() => document.hidden || tick(), 1000);

export function setClock(time) {
  offset = time - Date.now() / 1000;
  if (Math.abs(time - clock.now) > 1) tick();
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function ending({ exit_code: code }) {
  return code === null ? "Exited" : code < 0 ? `Ended by signal ${-code}` : `Exited with code ${code}`;
}

export const Phase = {
  props: ["status"],
  template: `<span class="phase" :data-phase="status.phase" :class="{ failed: status.exit_code }"
    ><span>{{ status.phase }}</span></span>`,
};

export const Age = {
  props: ["since"],
  template: `<span class="age" title="Time in this phase">{{ words }}</span>`,
  computed: {
    words() {
      const seconds = Math.max(clock.forAges - this.since, 0);
      const [unit, length] = Object.entries({ d: 86400, h: 3600, min: 60 }).find(([, n]) => seconds >= n) ?? ["s", 1];
      return `${Math.floor(seconds / length)} ${unit}`;
    },
  },
};

/** What would not show, or would change the order of what does. */
const UNSEEN = /([^\P{C}\n\t]|[^\P{Z} ])/u;

/** A text that the person is to approve: every space stays, and what cannot be seen is spelled out. */
export const Exact = {
  props: ["text"],
  template: `<pre class="exact" tabindex="0"><template v-for="(part, index) in parts"
    ><mark v-if="index % 2">{{ spelled(part) }}</mark><template v-else>{{ part }}</template></template></pre>`,
  computed: {
    parts() {
      return this.text.split(UNSEEN);
    },
  },
  methods: {
    spelled: (char) => `U+${char.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}`,
  },
};
