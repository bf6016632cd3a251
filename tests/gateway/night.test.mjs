// One night with nobody there, and the morning after. Tool calls really run, on scratch files and a mock server.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { GROUP, GUEST } from "./mock-chat.mjs";
import { createRig, NAMED_OWNER, searched, textOf, until } from "./rig.mjs";
import { STAND_IN } from "./stories.mjs";

const rig = await createRig({ runsCron: true });
const exec = (command) => ({ tool: "exec", args: { command } });
const refusals = () => rig.chat.replies.filter((reply) => reply.includes("was refused, since"));
let job;

async function runJob() {
  rig.model.script = [exec("rm -r invoices"), exec("sh backup.sh"), { text: "job over" }];
  await rig.openclaw("cron", "run", job);
  await until("the job's end", () => rig.model.script.length === 0);
}

before(async () => {
  rig.addMcpServer();
  rig.model.answer = () => ({ text: "[]" });
  rig.configure(NAMED_OWNER);
  rig.write("workspace/invoices/1.pdf", "x");
  rig.write("workspace/backup.sh", "exit 3");
  rig.write("workspace/bin/stripe", STAND_IN);
  fs.chmodSync(join(rig.state, "workspace/bin/stripe"), 0o755);
  await rig.clawhooks("init", "--enable", "require-confirmation,command-logger,undo", "--yes");
  await rig.start();
  const options = "--name tidy --every 1d --session isolated --message tidy --no-deliver --json";
  job = JSON.parse(await rig.openclaw("cron", "add", ...options.split(" "))).id;
});
after(() => rig.close());

test("the owner hears once of a refused job, which goes on with the rest", async () => {
  await runJob();
  assert.match(textOf(rig.model.requests.at(-1)), /Go on with the rest/);
  await runJob();
  assert.equal(refusals().length, 1);
  assert.match(refusals()[0], /cron job "tidy"[^]*rm -r invoices[^]*deletes files/);
  assert.deepEqual(rig.list("workspace/invoices"), ["1.pdf"]);
});

test("the morning's review tells the night in order, and a group sees only its own", async () => {
  const script = [searched("home__send_email", { to: "bob@example.com" }), { text: "mailed" }];
  await rig.say("mail Bob", { script, expect: /mailed/, where: GROUP, from: GUEST });
  const payment = exec("bin/stripe payment_intents create --amount 4200");
  await rig.call(payment);
  await rig.call(payment, "yes");

  const inGroup = (await rig.say("/audit", { where: GROUP })).replies.join();
  assert.match(inGroup, /bob@example\.com/);
  assert.doesNotMatch(inGroup, /invoices|stripe|backup/);

  const review = (await rig.say("/audit today")).replies.join("\n");
  if (process.env.RIG_KEEP) console.log(`${refusals()}\n\n${review}`);
  const story =
    /Waits for you[^]*rm -r invoices[^]*Stopped[^]*×2[^]*paid[^]*approved by 1001[^]*bob@example.com.*guest 1002[^]*Failed[^]*backup\.sh.*exit code 3/;
  assert.match(review, story);
});

test("always lets that job's call run", async () => {
  await rig.say("always", { expect: /Always allowed in the cron job/ });
  assert.deepEqual(rig.list("workspace/invoices"), ["1.pdf"]);
  await runJob();
  assert.deepEqual(rig.list("workspace/invoices"), []);
  assert.match(await rig.clawhooks("guard", "--jobs"), /tidy.*always.*rm -r invoices/);
});
