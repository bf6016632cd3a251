// Times cc-safety-net over a list of commands, and prints the median pass in milliseconds. The first pass warms up.
import fs from "node:fs";

const { library, cwd, commands, passes } = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
const { checkCommand } = await import(library);

const times = [];
for (let pass = 0; pass <= passes; pass++) {
  const started = performance.now();
  for (const command of commands) checkCommand({ command, cwd });
  times.push(performance.now() - started);
}
console.log(times.slice(1).sort((a, b) => a - b)[passes >> 1]);
