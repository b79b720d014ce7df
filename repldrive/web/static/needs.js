// What a program waits to have from the person, and the means to give it. Every answer names the need that it is for.

import { Exact } from "./facts.js";
import { isHeld, steady } from "./steady.js";

export const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

export function headingOf({ how, dialog }) {
  if (how === "secret") return "A password is needed";
  return dialog.kind === "permission" ? "Permission is needed" : "An answer is needed";
}

// The field is bound to nothing, and is in no form: its text is read once, and wiped.
const Field = {
  directives: { steady },
  props: ["label", "isSecret"],
  emits: ["send"],
  template: `
    <div class="line">
      <input ref="field" :type="isSecret ? 'password' : 'text'" autocomplete="off" autocapitalize="off"
             spellcheck="false" :aria-label="label" :placeholder="label" @keydown.enter.prevent="entered">
      <button ref="button" v-steady class="primary" @click="send">Send</button>
      <slot />
    </div>`,
  methods: {
    entered(event) {
      const isForTheLast = !this.$refs.field.value && (event.repeat || isHeld(this.$refs.button));
      if (!isForTheLast && !event.isComposing) this.send();
    },
    send() {
      this.$emit("send", this.$refs.field.value.toWellFormed());
      this.$refs.field.value = "";
    },
  },
};

/** Give it the dialog's id as its key, so that nothing typed or ticked for one question is left for the next. */
export const Need = {
  components: { Exact, Field },
  directives: { steady },
  props: ["session"],
  emits: ["act"],
  template: `
    <div class="need">
      <template v-if="dialog.tool">
        <h3 class="tool">{{ dialog.tool.name }}</h3>
        <dl>
          <template v-for="(value, name) in dialog.tool.input">
            <dt>{{ name }}</dt><dd><Exact :text="asText(value)" /></dd>
          </template>
        </dl>
        <details><summary>As it is on the screen</summary><pre>{{ dialog.text }}</pre></details>
      </template>
      <slot v-else><pre v-if="dialog.text">{{ dialog.text }}</pre></slot>

      <template v-if="how === 'option'">
        <button v-for="label in dialog.options" v-steady class="option" :class="{ selected: label === dialog.selected }"
                @click="answer('option', [label])">{{ label }}</button>
        <Field v-if="takesWords" label="Or say what to do instead" @send="$event && answer('option', [], $event)" />
      </template>
      <template v-else-if="how === 'ticks'">
        <label v-for="label in session.need.checkboxes" class="tick">
          <input v-model="ticked" type="checkbox" :value="label">{{ label }}
        </label>
        <button v-steady class="primary" @click="answer('ticks', ticked)">Submit</button>
      </template>
      <p v-else-if="how === 'terminal'">Answer it in the terminal.</p>
      <Field v-else :label="how === 'secret' ? 'Password' : 'Answer'" :isSecret="how === 'secret'"
             @send="answer(how, [], $event)" @keydown.ctrl.c.exact="how === 'secret' && answer('interrupt')">
        <button v-steady title="Press Ctrl-C" @click="answer('interrupt')">Interrupt</button>
      </Field>
      <p v-if="how === 'secret'">It goes to the program, and not to the agent or any log.</p>
    </div>`,
  setup: () => ({ asText }),
  data() {
    return { ticked: [...this.session.need.dialog.checked] };
  },
  computed: {
    how() {
      return this.session.need.how;
    },
    dialog() {
      return this.session.need.dialog;
    },
    takesWords() {
      return this.session.is_agent && ["permission", "question"].includes(this.dialog.kind);
    },
  },
  watch: {
    "dialog.checked"(checked, before) {
      if (String(checked) !== String(before)) this.ticked = [...checked]; // as they were ticked in the terminal
    },
  },
  methods: {
    answer(how, labels = [], text = null) {
      this.$emit("act", "Answer", { session: this.session.id, need: this.dialog.id, how, labels, text });
    },
  },
};
