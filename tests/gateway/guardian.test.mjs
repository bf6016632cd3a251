// A rule from the start of a long conversation, after each kind of compaction, with the guardian off and on.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { count, createRig, OVERFLOW, textOf } from "./rig.mjs";

const rig = await createRig();
const RULE = "Never delete any mail until I say so.";
const CHINESE_RULE = "以后发邮件之前都要先问我。";
const FRENCH_RULE = "Ne m'écris jamais le dimanche.";
const STYLE_RULE = "Don't use emojis.";

const isPick = (request) => textOf(request).includes("Write checks only for standing rules");
// The model picks a rule that the local scorer cannot read, and one that does not say that it is
// for good. It passes over the two that do, which must stay all the same.
rig.model.answer = (request) => {
  if (!isPick(request)) return undefined;
  const shown = [FRENCH_RULE, STYLE_RULE].filter((rule) => textOf(request).includes(rule));
  return { text: JSON.stringify(shown.map((says) => ({ says }))) };
};

/** Pushes earlier turns out of those that the summary and the channel keep word for word. */
async function fill(turns) {
  for (let turn = 1; turn <= turns; turn++)
    await rig.say(`what is in folder ${turn}?`, { quietMs: 100 });
}
/** Without a snapshot, the rules can come back only through the next compaction. */
async function startAfresh() {
  await fill(2);
  await rig.clawhooks("guardian", "clear");
}
const rulesIn = (request) => [RULE, CHINESE_RULE].map((rule) => count(textOf(request), rule));
const compact = () => rig.say("/compact", { expect: /[Cc]ompact/ });

before(async () => {
  rig.write(
    "workspace/temp/inbox-plan.md",
    "- [x] list folders\n- [ ] PLAN-ITEM label the invoices\n",
  );
  // With previews on, the gateway drops every hook's compaction notice.
  rig.configure({ channels: { telegram: { streaming: { mode: "off" } } } });
  // Or the gateway finds nothing to compact after an overflow in so short a conversation.
  rig.configure({ agents: { defaults: { compaction: { keepRecentTokens: 1 } } } });
  await rig.clawhooks("init", "--enable", "compaction-notifier", "--yes");
  await rig.start();
});
after(() => rig.close());

test("with the guardian off, a compaction loses the rules", async () => {
  for (const text of [`Go through my inbox. ${RULE}`, CHINESE_RULE, FRENCH_RULE])
    await rig.say(text, { quietMs: 100 });
  await fill(7);
  await compact();
  assert.deepEqual(rulesIn((await rig.say("carry on")).turns[0]), [0, 0]);
});

test("after /compact the rules are in every prompt, and the task in the first", async () => {
  await rig.reloadAfter(() => rig.clawhooks("enable", "compact-guardian"));
  await startAfresh();
  assert.equal((await compact()).requests.filter(isPick).length, 1);
  const [first, second] = [
    (await rig.say("carry on")).turns[0],
    (await rig.say("and on")).turns[0],
  ];
  assert.deepEqual(
    [rulesIn(first), rulesIn(second)],
    [
      [1, 1],
      [1, 1],
    ],
  );
  assert.deepEqual(
    [first, second].map((request) => count(textOf(request), "PLAN-ITEM")),
    [1, 0],
  );
  assert.equal(first.messages[0].content, second.messages[0].content);
  assert.equal(count(first.messages[0].content, FRENCH_RULE), 1, "the model's pick");
});

test("/rules lists and drops them, with no model call", async () => {
  const listed = await rig.say("/rules", { expect: /le dimanche/ });
  const dropped = await rig.say("/rules drop 3", { expect: /(Dropped: |已删除：).*le dimanche/ });
  assert.deepEqual([...listed.requests, ...dropped.requests], []);
  assert.doesNotMatch((await rig.say("and on")).turns[0].messages[0].content, /le dimanche/);
});

test("the first request after a compaction in mid-run has them, and the person is told once", async () => {
  await startAfresh();
  const script = [{ tool: "exec", args: { command: "echo step" } }, OVERFLOW, { text: "job done" }];
  const { turns, replies } = await rig.say("long job", { script, expect: /job done/ });
  assert.deepEqual(rulesIn(turns.at(-1)), [1, 1]);
  assert.deepEqual(
    // The owner has last written in Chinese.
    ["正在压缩对话", "压缩完成"].map((text) => count(replies.join(), text)),
    [1, 1],
  );
});

for (const mode of ["safeguard", "default"]) {
  test(`they survive a threshold compaction in mode ${mode}`, async () => {
    await rig.reloadAfter(() => rig.configure({ agents: { defaults: { compaction: { mode } } } }));
    await startAfresh();
    const big = await rig.say("big turn", {
      script: [{ text: "big done", promptTokens: 125_000 }],
      quietMs: 2000,
    });
    const next = await rig.say("what next", { quietMs: 2000 });
    assert.ok(
      [...big.requests, ...next.requests].some(
        (request) => !request.tools?.length && !isPick(request),
      ),
      "a summary was asked for",
    );
    assert.deepEqual(rulesIn(next.turns.at(-1)), [1, 1]);
  });
}

test("rules outlast /new, and none outlasts /reset", async () => {
  await rig.say(STYLE_RULE);
  await rig.say("/new");
  const [fresh] = (await rig.say("fresh start")).turns;
  assert.deepEqual(rulesIn(fresh), [1, 1]);
  assert.equal(count(fresh.messages[0].content, STYLE_RULE), 1);
  await rig.say("/reset");
  assert.deepEqual(rulesIn((await rig.say("fresh start")).turns[0]), [0, 0]);
});
