// What waits for the person: a password, a dialog, and the agent's queued writes.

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

// The field is bound to nothing, and is in no form: its text is read once, and wiped.
const Password = {
  components: { Card },
  props: ["prompt"],
  emits: ["act", "done"],
  template: `
    <Card class="calling" icon="key" heading="A password is needed">
      <pre v-if="prompt">{{ prompt }}</pre>
      <div class="line">
        <input ref="field" type="password" autocomplete="off" aria-label="Password" @keydown.enter.prevent="submit"
               @keydown.ctrl.c.exact="interrupt">
        <button class="primary" @click="submit">Send</button>
        <button title="Press Ctrl-C" @click="interrupt">Interrupt</button>
      </div>
      <p>It goes to the program, and not to the agent or any log.</p>
    </Card>`,
  mounted() {
    if (!document.querySelector("dialog[open]")) this.$refs.field.focus();
  },
  beforeUnmount() {
    // If the prompt went away while the person was typing, the rest must not land in the terminal.
    if (this.isAnswered && !this.$refs.field.value) this.$emit("done");
  },
  methods: {
    submit() {
      this.answer("Secret", this.$refs.field.value);
    },
    interrupt() {
      this.answer("Keys", "\x03");
    },
    answer(type, text) {
      this.$refs.field.value = "";
      this.$refs.field.focus();
      this.isAnswered = true;
      this.$emit("act", type, { text: text.toWellFormed() });
    },
  },
};

export const Cards = {
  components: { Card, Password },
  props: ["session"],
  emits: ["act", "done"],
  template: `
    <aside class="cards">
      <Password v-if="session.status.phase === 'password'" :prompt="session.prompt"
                @act="(...what) => $emit('act', ...what)" @done="$emit('done')" />
      <Card v-if="session.dialog" class="calling" icon="help" heading="An answer is needed">
        <pre>{{ session.dialog.text }}</pre>
        <button v-for="label in session.dialog.options" class="option"
                :class="{ selected: label === session.dialog.selected }" @click="act('Choose', { label })">
          {{ label }}
        </button>
        <p v-if="!session.dialog.options.length">Answer it in the terminal.</p>
      </Card>
      <Card v-if="queued.length" icon="pending_actions"
            :heading="queued.length + (queued.length === 1 ? ' write is' : ' writes are') + ' queued'">
        <ol>
          <li v-for="write in queued" :key="write.id">
            <span class="action">{{ write.action }}</span><code :title="write.text">{{ write.text }}</code>
            <button @click="act('Cancel', { id: write.id })">Cancel</button>
          </li>
        </ol>
        <p>The agent goes on when you hand back, with no line left half typed.</p>
      </Card>
    </aside>`,
  computed: {
    queued() {
      return this.session.status.queued;
    },
  },
  methods: {
    act(type, fields) {
      this.$emit("act", type, fields);
      this.$emit("done");
    },
  },
};
