const { AutoComplete, Confirm, Input, MultiSelect, Password, Select } = require("enquirer");

const hosts = () => ["prod-eu", ...Array.from({ length: 28 }, (_, n) => `host-${n}`), "prod", "staging"];
const questions = {
  text: () => new Input({ message: "Project name" }),
  default: () => new Input({ message: "Licence", initial: "MIT" }),
  confirm: () => new Confirm({ message: "Use git?", initial: true }),
  password: () => new Password({ message: "Deploy password" }),
  select: () => new Select({ message: "Colour", choices: ["red", "green", "blue"] }),
  scrolling: () => new Select({ message: "Target", limit: 7, choices: hosts() }),
  filtering: () => new AutoComplete({ message: "Mirror", limit: 7, choices: hosts() }),
  checkboxes: () => new MultiSelect({ message: "Extras", choices: ["lint", "docs", "tests"], initial: ["docs"] }),
  rejected: () => new Input({ message: "Port", validate: (text) => /^\d+$/.test(text) || "Digits, please" }),
};
(async () => {
  const got = [];
  for (const step of process.argv.slice(2)) got.push(await questions[step]().run());
  console.log("GOT", got.join("|"));
})();
