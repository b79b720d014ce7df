// All the sessions at a glance. Those that need the person come first, and are answered in place.

import { ACCESS, Age, counted, ending, Phase } from "./facts.js";
import { headingOf, Need } from "./needs.js";
import { noteMoves, steady } from "./steady.js";

const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });

/** Whoever has waited longest comes first. */
export const callersAmong = (sessions) => sessions.filter((each) => each.need).sort((a, b) => a.since - b.since);

const Tile = {
  components: { Age, Need, Phase },
  directives: { steady },
  props: ["session"],
  emits: ["act", "select", "close"],
  template: `
    <article class="tile" :class="{ calling: session.need }" :aria-label="session.name" :data-id="session.id"
             tabindex="-1" @click="clicked">
      <header>
        <button class="name" :title="session.command" @click.stop="$emit('select', session)">
          <bdi>{{ session.name }}</bdi>
        </button>
        <bdi class="program">{{ session.program }}</bdi>
        <Phase :status="status" /><Age :since="session.since" />
      </header>
      <p v-if="session.prompt" class="prompt" :title="session.prompt"><bdi>{{ session.prompt }}</bdi></p>
      <template v-if="session.need">
        <h3>{{ headingOf(session.need) }}</h3>
        <Need :key="session.need.how + session.need.dialog.id" :session="session"
              @act="(...what) => $emit('act', ...what)">
          <pre>{{ isMenu ? session.need.dialog.text : session.lines.join("\\n") }}</pre>
        </Need>
      </template>
      <div v-else class="last" :class="{ prose: session.is_agent }"><pre>{{ session.lines.join("\\n") }}</pre></div>
      <footer>
        <span v-if="status.phase === 'exited'" :class="{ failed: status.exit_code }">{{ ending(status) }}</span>
        <span v-if="status.hold" class="mine"><q-icon name="person" />You have the keyboard</span>
        <span v-if="status.queued.length" class="mine">{{ status.queued.length }} queued</span>
        <span v-if="status.access !== 'collaborate'" :title="ACCESS[status.access].meaning">
          <q-icon :name="ACCESS[status.access].icon" />{{ status.access }}
        </span>
        <bdi class="folder" :title="session.cwd">{{ session.cwd }}</bdi>
        <span v-if="session.usage" class="usage" title="Tokens of the turns that have ended">
          {{ COMPACT.format(session.usage.input_tokens) }} in · {{ COMPACT.format(session.usage.output_tokens) }} out
        </span>
        <button v-if="status.phase === 'exited'" v-steady class="quiet" :aria-label="'Close ' + session.name"
                @click.stop="$emit('close', session)">Close</button>
      </footer>
    </article>`,
  setup: () => ({ ACCESS, COMPACT, ending, headingOf }),
  computed: {
    status() {
      return this.session.status;
    },
    isMenu() {
      return this.status.phase === "dialog";
    },
  },
  methods: {
    clicked(event) {
      if (!event.target.closest(".need") && getSelection().isCollapsed) this.$emit("select", this.session);
    },
  },
};

export const Overview = {
  components: { Tile },
  props: ["sessions", "isNotifying", "nextHint"],
  emits: ["act", "select", "close", "notify"],
  data: () => ({ filter: "" }),
  template: `
    <div class="overview">
      <div class="tools">
        <input v-model="filter" type="search" aria-label="Filter" placeholder="Filter by name, program, phase or prompt"
               autocapitalize="off" spellcheck="false">
        <button :disabled="!callers.length" :title="nextHint" @click="focusNext">
          <q-icon name="skip_next" />Next<span class="optional">that needs you</span>
        </button>
        <button role="switch" aria-label="Notifications" :aria-checked="isNotifying" @click="$emit('notify')">
          <q-icon :name="isNotifying ? 'notifications_active' : 'notifications_off'" />
          <span class="optional">{{ isNotifying ? "Notifying" : "Notify me" }}</span>
        </button>
      </div>
      <div class="groups">
        <section v-for="(members, heading) in groups" v-show="members.length" :key="heading" :aria-label="heading">
          <h2>{{ heading }} <span>{{ members.length }}</span></h2>
          <div class="tiles">
            <Tile v-for="session in members" :key="session.id" :session="session" @act="act" @select="select"
                  @close="close" />
          </div>
        </section>
        <p v-if="found.length < sessions.length">
          The filter hides {{ counted(sessions.length - found.length, "session") }}.
        </p>
      </div>
    </div>`,
  setup: () => ({ counted }),
  updated: noteMoves,
  computed: {
    found() {
      const words = this.filter.toLowerCase().split(/\s+/);
      return this.sessions.filter(({ name, program, command, cwd, status, prompt }) => {
        const facts = [name, program, command, cwd, status.phase, prompt].join(" ").toLowerCase();
        return words.every((word) => facts.includes(word));
      });
    },
    callers() {
      return callersAmong(this.sessions);
    },
    groups() {
      return { "Needs you": callersAmong(this.found), Sessions: this.found.filter((session) => !session.need) };
    },
  },
  methods: {
    // Handlers that are the same at each drawing, so that only a tile whose session has changed is drawn again.
    act(type, fields) {
      this.$emit("act", type, fields);
    },
    select(session) {
      this.$emit("select", session);
    },
    close(session) {
      this.$emit("close", session);
    },
    async focusNext() {
      const at = this.callers.findIndex(({ id }) => id === document.activeElement.closest(".tile")?.dataset.id);
      const next = this.callers[(at + 1) % this.callers.length];
      if (!this.found.includes(next)) this.filter = "";
      await this.$nextTick();
      const tile = this.$el.querySelector(`[data-id="${next.id}"]`);
      (next.need.how === "option" ? tile : (tile.querySelector("input") ?? tile)).focus({ preventScroll: true });
      tile.scrollIntoView({ block: "nearest" });
    },
  },
};
