// An operator's client of the rig's own gateway. It makes the calls that the Control UI makes.
import { randomUUID } from "node:crypto";
import { until } from "./rig.mjs";

export async function connectOperator({ port, auth }) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}`);
  const received = [];
  socket.onmessage = ({ data }) => received.push(JSON.parse(data));

  async function call(method, params) {
    const id = randomUUID();
    socket.send(JSON.stringify({ type: "req", id, method, params }));
    const answer = await until(method, () => received.find((message) => message.id === id));
    if (!answer.ok) throw new Error(`${method}: ${JSON.stringify(answer.error)}`);
    return answer.payload;
  }

  // Resolves when the run that the message starts has ended.
  async function say(sessionKey, message, more = {}) {
    const idempotencyKey = randomUUID();
    await call("chat.send", { sessionKey, message, idempotencyKey, deliver: false, ...more });
    const isEnd = ({ payload }) =>
      payload?.runId === idempotencyKey && ["final", "error", "aborted"].includes(payload.state);
    return (await until(`a reply to ${message}`, () => received.find(isEnd))).payload;
  }

  await until("the gateway's challenge", () => received.length);
  const client = { id: "gateway-client", version: "1", platform: "linux", mode: "backend" };
  await call("connect", {
    minProtocol: 3,
    maxProtocol: 5,
    client,
    role: "operator",
    scopes: ["operator.admin"],
    auth: { token: auth.token },
  });
  return { call, say, close: () => socket.close() };
}

/**
 * Talks on until a compaction must drop all that was said so far: it keeps the last 20,000 tokens and
 * three turns. A chat channel would take minutes to deliver that much.
 */
export async function talkPastCompaction(rig, operator, sessionKey) {
  for (let turn = 1; turn <= 6; turn++) {
    rig.model.script = turn <= 2 ? [{ text: "lorem ipsum dolor sit amet ".repeat(3500) }] : [];
    await operator.say(sessionKey, `what is in folder ${turn}?`);
  }
}
