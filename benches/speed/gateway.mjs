// Times turns of two real gateways, one with OpenClaw's bundled hooks and one with ours. They take turns, so both meet the same noise.
import { createRig, until } from "../../tests/gateway/rig.mjs";

const { turns } = JSON.parse(process.argv[2]);
const names = ["boot-md", "bootstrap-extra-files", "command-logger", "compaction-notifier", "session-memory"];
const rigs = { theirs: await createRig(), ours: await createRig() };
const times = { theirs: [], ours: [] };
try {
  for (const rig of Object.values(rigs)) {
    const entries = Object.fromEntries(names.map((name) => [name, { enabled: true }]));
    entries["bootstrap-extra-files"].paths = ["packages/*/AGENTS.md"];
    rig.configure({ hooks: { internal: { entries } } });
    for (let n = 0; n < 20; n++) rig.write(`workspace/packages/p${n}/AGENTS.md`, `Rules of package ${n}.\n`);
    if (rig === rigs.ours) await rig.clawhooks("init", "--all", "--yes");
    await rig.start();
  }
  for (let turn = 0; turn < turns; turn++) {
    for (const side of turn % 2 ? ["ours", "theirs"] : ["theirs", "ours"]) {
      const { chat } = rigs[side];
      const [known, started] = [chat.calls.length, performance.now()];
      const said = rigs[side].say(`question ${turn}`, { quietMs: 300 });
      const reply = await until("the reply", () => chat.calls.slice(known).find((call) => call.method === "sendMessage"));
      if (!(await said).prompt.includes("Rules of package 19")) throw new Error(`${side}: the hook did not run`);
      times[side].push(reply.at - started);
    }
  }
} finally {
  await Promise.all(Object.values(rigs).map((rig) => rig.close()));
}
// The first turns load code.
const median = (all) => all.slice(10).sort((a, b) => a - b)[(all.length - 10) >> 1];
console.log(JSON.stringify({ theirs: median(times.theirs), ours: median(times.ours) }));
