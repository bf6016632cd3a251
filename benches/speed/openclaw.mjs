// Times one of OpenClaw's bundled handlers inside its own process, and prints the median in milliseconds.
import fs from "node:fs";
import { join } from "node:path";

const { install, hook, event, runs, fillStore, expect } = JSON.parse(process.argv[2]);
const load = (path) => import(join(install, "dist", path));
const cfg = JSON.parse(fs.readFileSync(join(process.env.HOME, ".openclaw/openclaw.json")));

if (fillStore) {
  const identity = {
    agentId: "main",
    sessionKey: event.sessionKey,
    sessionId: event.context.sessionEntry.sessionId,
  };
  const { upsertSessionEntry } = await load("plugin-sdk/session-store-runtime.js");
  await upsertSessionEntry({
    ...identity,
    entry: { sessionId: identity.sessionId, updatedAt: Date.now() },
  });
  const { appendSessionTranscriptMessageByIdentity: append } = await load(
    "plugin-sdk/session-transcript-runtime.js",
  );
  for (const message of JSON.parse(fs.readFileSync(fillStore)))
    await append({ ...identity, message });
}

const handler = await load(`bundled/${hook}/handler.js`);
const times = [];
for (let run = 0; run <= runs; run++) {
  const fresh = {
    ...event,
    timestamp: new Date(),
    messages: [],
    context: { ...structuredClone(event.context), cfg },
  };
  const started = performance.now();
  await handler.default(fresh);
  // 2026.9 writes the note after its handler has returned.
  await handler.flushSessionMemoryWritesForTest?.();
  times.push(performance.now() - started);
  if (expect && fresh.context.bootstrapFiles.length < expect)
    throw new Error(`only ${fresh.context.bootstrapFiles.length} files were loaded`);
}
console.log(`\n${times.slice(1).sort((a, b) => a - b)[runs >> 1]}`);
process.exit(0);
