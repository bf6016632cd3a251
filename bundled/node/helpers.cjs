// What compiled TypeScript calls for the syntax that Node lacks: `using` and decorators.
"use strict";

/** Collects the resources of one block. The short names are the compiler's. */
function usingCtx() {
  const NONE = Symbol();
  /** @type {{dispose: () => unknown, awaited: boolean}[]} */
  const resources = [];
  const adder = (/** @type {boolean} */ awaited) => (/** @type {any} */ value) => {
    if (value === null || value === undefined) return value;
    const method = (awaited && value[Symbol.asyncDispose]) || value[Symbol.dispose];
    if (typeof method !== "function") throw new TypeError("the value of `using` is not disposable");
    resources.push({ dispose: () => method.call(value), awaited });
    return value;
  };
  const fail = (/** @type {unknown} */ error) => {
    const both = { name: "SuppressedError", error, suppressed: block.e };
    block.e =
      block.e === NONE
        ? error
        : Object.assign(new Error("an error was suppressed during disposal"), both);
  };
  const block = {
    /** @type {unknown} What the block threw. */
    e: NONE,
    u: adder(false),
    a: adder(true),
    /** @returns {Promise<void> | void} */
    d() {
      for (let resource; (resource = resources.pop());) {
        try {
          const result = resource.dispose();
          if (resource.awaited) return Promise.resolve(result).catch(fail).then(block.d);
        } catch (error) {
          fail(error);
        }
      }
      if (block.e !== NONE) throw block.e;
    },
  };
  return block;
}

/**
 * Applies decorators as `experimentalDecorators` does.
 * @param {Function[]} decorators
 * @param {any} target
 * @param {PropertyKey} [key] Absent for a class.
 * @param {PropertyDescriptor | null} [descriptor] `null` where the member has one to look up.
 */
function decorate(decorators, target, key, descriptor) {
  if (key === undefined)
    return decorators.reduceRight((value, decorator) => decorator(value) || value, target);
  const original = descriptor === null ? Object.getOwnPropertyDescriptor(target, key) : descriptor;
  const result = decorators.reduceRight(
    (value, decorator) => decorator(target, key, value) || value,
    original,
  );
  if (result) Object.defineProperty(target, key, result);
  return result;
}

/**
 * Applies standard decorators, given as to {@link decorate}. The class exists by then, so a
 * decorator that would have to act while an instance is made is refused.
 * @type {typeof decorate}
 */
function standard(decorators, target, key, descriptor) {
  // Only an experimental decorator takes a third argument, whatever tsconfig.json says.
  if (decorators.some(({ length }) => length > 2))
    return decorate(decorators, target, key, descriptor);
  const isStatic = typeof target === "function";
  const member =
    key === undefined || descriptor !== null
      ? undefined
      : Object.getOwnPropertyDescriptor(target, key);
  const slot =
    member && /** @type {const} */ (["value", "get", "set"]).find((slot) => member[slot]);
  const kind =
    key === undefined
      ? "class"
      : slot
        ? { value: "method", get: "getter", set: "setter" }[slot]
        : "field";
  const refuse = () => {
    throw new TypeError(
      `a standard decorator on ${String(key)} cannot add an initializer; use experimentalDecorators`,
    );
  };
  /** @type {Function[]} */
  const initializers = [];
  const addInitializer = (/** @type {Function} */ run) =>
    isStatic ? initializers.push(run) : refuse();
  const context = {
    kind,
    name: key ?? target.name,
    static: isStatic,
    private: false,
    metadata: {},
    addInitializer,
  };
  const original = key === undefined ? target : slot && member[slot];
  const result = decorators.reduceRight(
    (value, decorator) => decorator(value, context) ?? value,
    original,
  );
  if (key !== undefined && slot) Object.defineProperty(target, key, { ...member, [slot]: result });
  if (kind === "field" && result) refuse();
  for (const run of initializers) run.call(key === undefined ? result : target);
  return result;
}

/** @type {(index: number, decorator: Function) => (target: unknown, key: PropertyKey) => void} */
const decorateParam = (index, decorator) => (target, key) => void decorator(target, key, index);

Object.defineProperty(globalThis, "babelHelpers", {
  value: { usingCtx, decorate, decorateParam, standard },
});
