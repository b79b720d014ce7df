// The tabs above the terminal, and the status bar below it.

export const needsPerson = (phase) => phase === "dialog" || phase === "password";

const ACCESS = {
  collaborate: { icon: "group", meaning: "The agent reads and writes" },
  observe: { icon: "visibility", meaning: "The agent reads, and cannot write" },
  sealed: { icon: "lock", meaning: "The agent neither reads nor writes" },
};

export const Tabs = {
  props: ["tabs", "current"],
  emits: ["select", "close"],
  template: `
    <div class="tabs" role="tablist" aria-label="Sessions" @wheel.passive="$el.scrollLeft += $event.deltaY">
      <div v-for="(tab, index) in tabs" :key="tab.name" class="tab" :class="{ calling: needsPerson(tab.phase) }"
           role="tab" tabindex="0" :aria-selected="tab.name === current" :title="tab.name + '\\n' + tab.command"
           @click="$emit('select', tab)" @keydown.enter.self.prevent="$emit('select', tab)"
           @mousedown.middle.prevent @mouseup.middle.prevent @auxclick.prevent="$event.button === 1 && $emit('close', tab)">
        <span class="number">{{ index + 1 }}</span>
        <bdi class="name">{{ tab.name }}</bdi>
        <q-icon v-if="tab.access !== 'collaborate'" :name="ACCESS[tab.access].icon" />
        <span class="phase" :data-phase="tab.phase" :class="{ failed: tab.exit_code }">{{ tab.phase }}</span>
        <span v-if="tab.queued" class="count" title="Queued writes">{{ tab.queued }}</span>
        <button class="icon small" :aria-label="'Close ' + tab.name" @click.stop="$emit('close', tab)">
          <q-icon name="close" />
        </button>
      </div>
    </div>`,
  setup: () => ({ ACCESS, needsPerson }),
  watch: {
    current: {
      flush: "post",
      handler() {
        this.$el.querySelector("[aria-selected=true]")?.scrollIntoView({ inline: "nearest", block: "nearest" });
      },
    },
  },
};

export const StatusBar = {
  props: ["tab", "session"],
  emits: ["act", "keyboard", "fit"],
  template: `
    <footer class="status">
      <template v-if="session && session.status.phase === 'exited'">
        <span class="holder" :class="{ failed: session.status.exit_code }" role="status">
          <q-icon name="stop_circle" />{{ ending }}
        </span>
      </template>
      <template v-else-if="session">
        <span class="holder" :class="{ mine: isMine }" role="status">
          <q-icon :name="isMine || !isShared ? 'person' : 'smart_toy'" /><span class="words">{{ holder }}</span>
        </span>
        <button v-if="isShared" @click="$emit('keyboard')">
          {{ isMine ? "Hand back" : "Take over" }}
        </button>
      </template>
      <span v-if="tab" class="where"><bdi class="title">{{ tab.title }}</bdi><bdi>{{ tab.cwd }}</bdi></span>
      <template v-if="session && session.status.phase !== 'exited'">
        <button class="quiet" aria-label="Fit" title="Resize the session to this window" @click="$emit('fit')">
          <q-icon name="fit_screen" /><span class="optional">Fit</span><span class="size">{{ session.size[0] }}×{{ session.size[1] }}</span>
        </button>
        <div class="switch" role="radiogroup" aria-label="The agent's access">
          <button v-for="(access, level) in ACCESS" role="radio" :aria-checked="level === session.status.access"
                  :aria-label="level" :title="access.meaning" @click="$emit('act', 'Allow', { level })">
            <q-icon :name="access.icon" /><span class="optional">{{ level }}</span>
          </button>
        </div>
      </template>
    </footer>`,
  setup: () => ({ ACCESS }),
  computed: {
    isMine() {
      return this.session.status.keyboard === "human";
    },
    isShared() {
      return this.session.status.access === "collaborate";
    },
    holder() {
      if (this.isMine) return "You have the keyboard";
      return this.isShared ? "The agent has the keyboard" : "Only you can type";
    },
    ending() {
      const code = this.session.status.exit_code;
      return code === null ? "Exited" : code < 0 ? `Ended by signal ${-code}` : `Exited with code ${code}`;
    },
  },
};
