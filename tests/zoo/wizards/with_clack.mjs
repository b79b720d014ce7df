import * as clack from "@clack/prompts";

const options = (...values) => values.map((value) => ({ value }));
const hosts = options("prod-eu", ...Array.from({ length: 28 }, (_, n) => `host-${n}`), "prod", "staging");
const questions = {
  text: () => clack.text({ message: "Project name" }),
  default: () => clack.text({ message: "Licence", placeholder: "MIT", defaultValue: "MIT" }),
  confirm: () => clack.confirm({ message: "Use git?" }),
  password: () => clack.password({ message: "Deploy password" }),
  select: () => clack.select({ message: "Colour", options: options("red", "green", "blue") }),
  scrolling: () => clack.select({ message: "Target", options: hosts, maxItems: 7 }),
  filtering: () => clack.autocomplete({ message: "Mirror", options: hosts, maxItems: 7 }),
  checkboxes: () =>
    clack.multiselect({ message: "Extras", options: options("lint", "docs", "tests"), initialValues: ["docs"] }),
  rejected: () => clack.text({ message: "Port", validate: (text) => (/^\d+$/.test(text) ? undefined : "Digits, please") }),
};
const got = [];
clack.intro("A new project");
for (const step of process.argv.slice(2)) got.push(await questions[step]());
console.log("GOT", got.join("|"));
