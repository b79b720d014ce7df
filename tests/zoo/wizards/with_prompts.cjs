const prompts = require("prompts");
const options = (...titles) => titles.map((title) => ({ title, value: title, selected: title === "docs" }));
const hosts = options("prod-eu", ...Array.from({ length: 28 }, (_, n) => `host-${n}`), "prod", "staging");
const questions = {
  text: { type: "text", message: "Project name" },
  default: { type: "text", message: "Licence", initial: "MIT" },
  confirm: { type: "confirm", message: "Use git?", initial: true },
  password: { type: "password", message: "Deploy password" },
  select: { type: "select", message: "Colour", choices: options("red", "green", "blue") },
  scrolling: { type: "select", message: "Target", choices: hosts },
  filtering: { type: "autocomplete", message: "Mirror", choices: hosts },
  checkboxes: { type: "multiselect", message: "Extras", choices: options("lint", "docs", "tests") },
  rejected: { type: "text", message: "Port", validate: (text) => /^\d+$/.test(text) || "Digits, please" },
};
(async () => {
  const got = [];
  for (const step of process.argv.slice(2)) got.push((await prompts({ name: "it", ...questions[step] })).it);
  console.log("GOT", got.join("|"));
})();
