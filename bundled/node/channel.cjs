// The two sockets to clawhooks, one JSON value a line. Neither is a standard stream, so nothing
// that a hook or its children print can reach them.
"use strict";

const { readSync, writeSync } = require("node:fs");

/** Events arrive here. */
const EVENTS = 3;
/** Everything that the worker says goes here. It blocks, because `require` cannot wait. */
const TALK = 4;
const NEWLINE = 10;
const CHUNK_BYTES = 64 * 1024;
// A hook may replace the global.
const { stringify } = JSON;

/**
 * Makes a function that takes bytes, which it does not keep, and calls `onMessage` for each line.
 * @param {(message: any) => void} onMessage
 */
function splitter(onMessage) {
  /** @type {Buffer[]} */
  const held = [];
  return (/** @type {Buffer} */ buffer, /** @type {number} */ length) => {
    for (let start = 0; start < length;) {
      const end = buffer.indexOf(NEWLINE, start);
      if (end < 0 || end >= length) {
        held.push(Buffer.from(buffer.subarray(start, length)));
        return;
      }
      const line = held.length
        ? Buffer.concat([...held.splice(0), buffer.subarray(start, end)]).toString()
        : buffer.toString("utf8", start, end);
      start = end + 1;
      onMessage(JSON.parse(line));
    }
  };
}

/** @param {string} json */
function sendJson(json) {
  const bytes = Buffer.from(json + "\n");
  let written = 0;
  while (written < bytes.length) written += writeSync(TALK, bytes, written);
}

/** @param {unknown} message */
function send(message) {
  sendJson(stringify(message));
}

const talkBuffer = Buffer.allocUnsafe(CHUNK_BYTES);

/**
 * Blocks until a line has ended on a socket, and gives `take` all that has come by then.
 * @param {number} socket
 * @param {Buffer} buffer
 * @param {ReturnType<typeof splitter>} take
 */
function readLine(socket, buffer, take) {
  for (let ended = false; !ended;) {
    const length = readSync(socket, buffer);
    if (!length) process.exit(1);
    ended = buffer.subarray(0, length).includes(NEWLINE);
    take(buffer, length);
  }
}

/**
 * Sends a question and blocks until it is answered.
 * @param {unknown} question
 * @returns {any}
 */
function ask(question) {
  send(question);
  let answer;
  readLine(
    TALK,
    talkBuffer,
    splitter((message) => (answer = message)),
  );
  return answer;
}

/**
 * Takes events until clawhooks closes the socket. Node then exits once the hook's work is done.
 * @param {(message: any) => void} onMessage
 * @param {(open: () => void) => void} schedule Opens the socket, after the first event.
 */
function listen(onMessage, schedule) {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  const take = splitter(onMessage);
  const callback = (/** @type {number} */ length) => {
    take(buffer, length);
    return true;
  };
  // A worker starts only because an event is waiting, which need not also wait for `net` to load.
  readLine(EVENTS, buffer, take);
  schedule(() => {
    const { Socket } = require("node:net");
    return new Socket({
      fd: EVENTS,
      readable: true,
      writable: false,
      onread: { buffer, callback },
    });
  });
}

module.exports = { ask, listen, send, sendJson, stringify };
