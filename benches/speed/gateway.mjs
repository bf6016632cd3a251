// Times turns of a real gateway with every bundled hook on, an instant model and ten tool calls, and within
// each turn the time until the gateway has our answers. It does other work meanwhile, so its idle time is told too.
import { createRig, until } from "../../tests/gateway/rig.mjs";

const { turns } = JSON.parse(process.argv[2]);
// A hook in the gateway's own process puts a stopwatch around the plugin's one way to `serve`.
// The gateway does not wait for `after_tool_call` or the `message` events.
const STOPWATCH = `
  const bridge = globalThis[Symbol.for("clawhooks.bridge")];
  const dispatch = bridge.dispatch.bind(bridge);
  const waits = [];
  bridge.dispatch = async (sent, options) => {
    const [started, loop] = [performance.now(), performance.eventLoopUtilization()];
    const report = await dispatch(sent, options);
    const { idle } = performance.eventLoopUtilization(loop);
    if (!["after_tool_call", "message"].includes(sent.type)) waits.push([sent.type, performance.now() - started, idle]);
    return report;
  };
  process.on("exit", () => fs.writeFileSync(process.env.HOME + "/.openclaw/waits.json", JSON.stringify(waits)));`;

const rig = await createRig();
const times = [];
let waits;
try {
  rig.configure({
    hooks: {
      internal: { entries: { "bootstrap-extra-files": { paths: ["packages/*/AGENTS.md"] } } },
    },
  });
  for (let n = 0; n < 20; n++)
    rig.write(`workspace/packages/p${n}/AGENTS.md`, `Rules of package ${n}.\n`);
  rig.hook("hooks/stopwatch", ["gateway:startup"], STOPWATCH, 'import fs from "node:fs";');
  await rig.clawhooks("enable", "stopwatch", "--no-isolate");
  await rig.clawhooks("init", "--all", "--yes");
  await rig.start();
  for (let turn = 0; turn < turns; turn++) {
    const calls = Array.from({ length: 10 }, (_, n) => ({
      tool: "exec",
      args: { command: `echo step ${turn}.${n}` },
    }));
    const [known, started] = [rig.chat.calls.length, performance.now()];
    const said = rig.say(`question ${turn}`, {
      script: [...calls, { text: "all done" }],
      expect: /all done/,
      quietMs: 300,
    });
    const reply = await until("the reply", () =>
      rig.chat.calls.slice(known).find(({ params }) => params.text?.includes("all done")),
    );
    if (!(await said).prompt.includes("Rules of package 19")) throw new Error("a hook did not run");
    times.push(reply.at - started);
  }
  await rig.stop();
  waits = JSON.parse(rig.read("waits.json"));
} finally {
  await rig.close();
}

// Each turn's first event is its bootstrap.
const perTurn = [];
for (const [type, ms, idle] of waits) {
  if (type === "agent") perTurn.push({ ms: 0, idle: 0 });
  if (!perTurn.length) continue;
  perTurn.at(-1).ms += ms;
  perTurn.at(-1).idle += idle;
}
if (waits.filter(([type]) => type === "before_tool_call").length !== turns * 10)
  throw new Error("calls were missed");
// The first turns load code.
const median = (all) => all.slice(5).sort((a, b) => a - b)[(all.length - 5) >> 1];
const ours = median(perTurn.map(({ ms }) => ms));
const idle = median(perTurn.map((turn) => turn.idle));
console.log(JSON.stringify({ turn: median(times), ours, idle }));
