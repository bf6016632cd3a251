// Just enough of the Telegram Bot API to give the gateway a real chat channel.
import { createServer } from "node:http";
import { listen, readJson } from "./mock-model.mjs";

export const OWNER = { id: 1001, is_bot: false, first_name: "Owner" };
export const GUEST = { id: 1002, is_bot: false, first_name: "Guest" };
export const GROUP = { id: -1005, type: "supergroup", title: "Team" };
const BOT = { id: 42, is_bot: true, first_name: "Rig", username: "rig_bot" };
const direct = (user) => ({ id: user.id, type: "private", first_name: user.first_name });

export async function startChat() {
  // `replies` has all that a person could see, previews and edits included.
  const chat = { replies: [], calls: [], polling: false };
  const updates = [];
  let lastId = 0;
  const message = (from, where, text) => ({
    message_id: ++lastId,
    date: Math.floor(Date.now() / 1000),
    chat: where,
    from,
    text,
  });
  const chatOf = (id) =>
    Number(id) === GROUP.id ? GROUP : direct(Number(id) === GUEST.id ? GUEST : OWNER);
  const show = ({ chat_id, text }) => {
    chat.replies.push(text);
    return message(BOT, chatOf(chat_id), text);
  };

  const methods = {
    getMe: () => BOT,
    getChat: ({ chat_id }) => chatOf(chat_id),
    getWebhookInfo: () => ({ url: "", pending_update_count: 0 }),
    async getUpdates({ offset = 0 }) {
      chat.polling = true;
      const fresh = () => updates.filter((update) => update.update_id >= offset);
      for (let i = 0; i < 200 && !fresh().length; i++)
        await new Promise((done) => setTimeout(done, 5));
      return fresh();
    },
    sendMessage: show,
    sendMessageDraft: show,
    editMessageText: show,
  };
  const server = createServer(async (req, res) => {
    const method = req.url.split("?")[0].split("/").pop();
    const params = await readJson(req).catch(() => ({}));
    chat.calls.push({ method, params, at: performance.now() });
    const result = (await methods[method]?.(params)) ?? true;
    res
      .writeHead(200, { "content-type": "application/json" })
      .end(JSON.stringify({ ok: true, result }));
  });

  chat.post = (text, { from = OWNER, where = direct(from) } = {}) => {
    const command = text.match(/^\/\w+(?= |$)/)?.[0];
    const entities = command && [{ type: "bot_command", offset: 0, length: command.length }];
    updates.push({ message: { ...message(from, where, text), entities }, update_id: lastId });
  };
  chat.url = `http://127.0.0.1:${await listen(server)}`;
  chat.close = () => server.close().closeAllConnections();
  return chat;
}
