// Tells clawhooks which call the code on this thread belongs to. If the thread then blocks, or the
// process dies, clawhooks knows which call did it and which were only bystanders.
"use strict";

const { createHook, executionAsyncResource } = require("node:async_hooks");
const { send } = require("./channel.cjs");

/** @type {WeakMap<object, number>} The call that made each promise, timer or socket. */
const owners = new WeakMap();
/** The hook's top-level code counts as call 0. */
let current = 0;
let isOurOwnWork = false;

/** @param {number} id */
function enter(id) {
  if (id === current) return;
  current = id;
  send({ running: id });
}

/**
 * Runs code whose sockets and timers belong to no call.
 * @param {() => void} work
 */
function outsideCalls(work) {
  isOurOwnWork = true;
  work();
  isOurOwnWork = false;
}

createHook({
  init(_id, _type, _trigger, resource) {
    if (!isOurOwnWork) owners.set(resource, current);
  },
  before() {
    enter(owners.get(executionAsyncResource()) ?? current);
  },
}).enable();

module.exports = { enter, outsideCalls };
