// A decision from long ago reaches the model when it is asked about, and only through recall.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { connectOperator, talkPastCompaction } from "./operator.mjs";
import { count, createRig, textOf } from "./rig.mjs";

const rig = await createRig();
const DECISION = "For the billing migration we decided on Postgres 16, under ticket OPS-4821.";
const QUESTION = "Which database did we choose for billing?";

const notes = () =>
  rig.list("workspace/memory").map((name) => rig.read(`workspace/memory/${name}`));
const ask = async (text) => textOf((await rig.say(text, { quietMs: 200 })).turns[0]);
const setRecall = (recall) =>
  rig.reloadAfter(() =>
    rig.configure({ hooks: { internal: { entries: { "session-memory": { recall } } } } }),
  );

before(async () => {
  await rig.clawhooks("init", "--enable", "session-memory", "--yes");
  await rig.start();
});
after(() => rig.close());

test("a compaction starts the note, and /new finishes the same one", async () => {
  await ask(DECISION);
  await rig.say("Off the record: my biopsy is on Friday.", {
    script: [{ text: "Good luck with the biopsy." }],
    quietMs: 200,
  });
  const operator = await connectOperator(rig.config().gateway);
  await talkPastCompaction(rig, operator, "agent:main:main");
  operator.close();
  await rig.say("/compact", { expect: /[Cc]ompact/ });
  assert.equal(notes().length, 1);
  await ask("good night");
  await rig.say("/new");
  const [note, ...others] = notes();
  assert.deepEqual(others, []);
  assert.equal(count(note, `\nuser: "${DECISION}"`), 1, note);
  assert.match(note.slice(0, 1200), /Decided.*Postgres 16/);
  assert.match(note, /good night/);
  assert.doesNotMatch(note, /biopsy/);
});

test("the handoff lasts three turns", async () => {
  const handoffs = [];
  for (let turn = 1; turn <= 4; turn++)
    handoffs.push(count(await ask(`hello ${turn}`), "The previous conversation in this chat"));
  assert.deepEqual(handoffs, [1, 1, 1, 0]);
});

test("after a second /new, only the question brings the decision back", async () => {
  await rig.say("/new");
  assert.equal(count(await ask("Write a haiku about rain"), "OPS-4821"), 0);
  assert.equal(count(await ask(QUESTION), DECISION), 1);
  // The gateway has dropped the passage from its history, so it is given again.
  assert.equal(count(await ask("And what was the billing ticket?"), DECISION), 1);
});

test("with recall off, the model does not get it", async () => {
  await setRecall(false);
  assert.equal(count(await ask(QUESTION), "OPS-4821"), 0);
  await setRecall(true);
});

test("/notes searches and forgets, with no model call", async () => {
  await rig.say("/notes", { expect: /last note was saved/ });
  const found = await rig.say("/notes search Postgres", { expect: /OPS-4821/ });
  const forgotten = await rig.say("/notes forget Postgres --yes", { expect: /removed 2 messages/ });
  assert.deepEqual([...found.requests, ...forgotten.requests], []);
  await rig.say("/new");
  assert.doesNotMatch(notes().join(), /Postgres/);
});
