import inquirer from "inquirer";

const colours = ["red", "green", "blue"];
const hosts = ["prod-eu", ...Array.from({ length: 28 }, (_, n) => `host-${n}`), "prod", "staging"];
const questions = {
  text: { type: "input", message: "Project name" },
  default: { type: "input", message: "Licence", default: "MIT" },
  confirm: { type: "confirm", message: "Use git?" },
  password: { type: "password", message: "Deploy password", mask: "*" },
  select: { type: "select", message: "Colour", choices: colours },
  scrolling: { type: "select", message: "Target", choices: hosts },
  filtering: { type: "search", message: "Mirror", source: (term) => hosts.filter((host) => host.includes(term ?? "")) },
  checkboxes: { type: "checkbox", message: "Extras", choices: ["lint", { value: "docs", checked: true }, "tests"] },
  rejected: { type: "input", message: "Port", validate: (text) => /^\d+$/.test(text) || "Digits, please" },
};
const got = [];
for (const step of process.argv.slice(2)) got.push((await inquirer.prompt({ name: "it", ...questions[step] })).it);
console.log("GOT", got.join("|"));
