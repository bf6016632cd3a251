// Loads a hook's own files from the text that clawhooks holds, never from disk. That is how
// TypeScript runs on every Node, and how a restarted worker gets the same code as the last one.
// Packages and Node's own modules are left to Node.
"use strict";

const { dirname } = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const vm = require("node:vm");
const { ask } = require("./channel.cjs");
/** @type {any} The loader's parts that have no published types. */
const Module = require("node:module");

/**
 * @typedef {object} Source
 * @property {string} path
 * @property {"module" | "commonjs" | "json"} format
 * @property {string} code
 * @property {string[]} borrowed The CommonJS variables that an ES module uses without declaring them.
 * @property {string[]} required The ES modules that it may `require`, which must be loaded before it.
 * @property {boolean} needsHelpers
 */

/** @typedef {{module: vm.Module, loaded: Promise<void>}} Entry */

/** @type {Map<string, Source>} By importer and specifier. */
const sources = new Map();
/** @type {Set<string>} */
const ownFiles = new Set();
/** @type {Map<string, Entry>} */
const entries = new Map();
/** @type {WeakMap<vm.Module, Map<string, vm.Module>>} */
const dependencies = new WeakMap();
/** @type {WeakMap<vm.Module, NodeJS.Module>} ES modules that also assign to `module.exports`. */
const mixed = new WeakMap();

/**
 * The hook's own file that an import of a path means, if there is one.
 * @param {string} specifier
 * @param {string} from
 */
function find(specifier, from) {
  const key = `${from}\0${specifier}`;
  const known = sources.get(key);
  if (known) return known;
  /** @type {{source?: Source, error?: string}} */
  const { source, error } = ask({ import: { specifier, from } });
  if (error) throw new Error(error);
  if (!source) return undefined;
  if (source.needsHelpers) require("./helpers.cjs");
  sources.set(key, source);
  ownFiles.add(source.path);
  return source;
}

const isPath = (/** @type {string} */ specifier) => /^(\.\.?(\/|$)|\/|file:)/.test(specifier);

/** Node warns, once, that this API is experimental; that is not the hook's concern. */
function quietly(/** @type {() => vm.Module} */ create) {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return create();
  } finally {
    process.emitWarning = emitWarning;
  }
}

async function run(/** @type {vm.Module} */ module) {
  if (module.status === "unlinked") {
    const linker = (/** @type {string} */ specifier, /** @type {vm.Module} */ importer) =>
      /** @type {vm.Module} */ (dependencies.get(importer)?.get(specifier));
    await module.link(linker).catch((error) => {
      throw error instanceof SyntaxError
        ? new SyntaxError(`${error.message}, in ${module.identifier}`)
        : error;
    });
  }
  await module.evaluate();
  return module;
}

/** An ES module with these exports. */
function synthetic(/** @type {Record<string, unknown>} */ exports) {
  const names = Object.keys(exports);
  /** @this {vm.SyntheticModule} */
  function fill() {
    for (const name of names) this.setExport(name, exports[name]);
  }
  return run(quietly(() => new vm.SyntheticModule(names, fill)));
}

/** Node also finds the exports that `Object.defineProperty` makes, which are not enumerable. */
function fromCommonJs(/** @type {any} */ exports) {
  const hidden =
    exports && typeof exports === "object"
      ? Object.entries(Object.getOwnPropertyDescriptors(exports))
      : [];
  const defined = hidden.flatMap(([name, { enumerable }]) => {
    try {
      return enumerable ? [] : [[name, exports[name]]];
    } catch {
      // A lazy getter may need what is not installed.
      return [];
    }
  });
  return synthetic({ ...Object.fromEntries(defined), ...exports, default: exports });
}

/** The variables of a CommonJS file. */
function commonJsScope(/** @type {string} */ path) {
  const module = new Module(path);
  Object.assign(module, { filename: path, paths: Module._nodeModulePaths(dirname(path)) });
  const require = Module.createRequire(path);
  return { exports: module.exports, require, module, __filename: path, __dirname: dirname(path) };
}

/** @returns {any} What `require` gives for one of the hook's files. */
function requireOwn(/** @type {Source} */ { path, format, code }) {
  const cached = require.cache[path];
  if (cached) return cached.exports;
  if (format === "module") {
    const module = entries.get(path)?.module;
    if (module?.status === "evaluated") return module.namespace;
    throw module?.status === "errored"
      ? module.error
      : new Error(`${path} is an ES module; load it with import()`);
  }
  const scope = commonJsScope(path);
  require.cache[path] = scope.module;
  try {
    if (format === "json") {
      scope.module.exports = JSON.parse(code);
    } else {
      const options = { filename: path, importModuleDynamically: importer(path) };
      vm.compileFunction(code, Object.keys(scope), options).apply(
        scope.exports,
        Object.values(scope),
      );
    }
  } catch (error) {
    delete require.cache[path];
    throw error;
  }
  scope.module.loaded = true;
  return scope.module.exports;
}

/** @type {Map<string, (exports: any) => void>} */
const onLoad = new Map();

/**
 * Calls `adjust` on one of Node's modules before a hook or package can use it. Loading it up front
 * would slow the start of every hook.
 * @param {string} name
 * @param {(exports: any) => void} adjust
 */
function whenLoaded(name, adjust) {
  onLoad.set(name, adjust);
}

function adjustNow(/** @type {string} */ name) {
  const adjust = onLoad.get(name);
  if (onLoad.delete(name)) adjust?.(require(name));
}

const nodeLoad = Module._load;
Module._load = function (
  /** @type {string} */ specifier,
  /** @type {NodeJS.Module | undefined} */ parent,
) {
  adjustNow(specifier.replace(/^node:/, ""));
  const from = parent?.filename;
  const source = from && ownFiles.has(from) && isPath(specifier) && find(specifier, from);
  return source ? requireOwn(source) : nodeLoad.apply(this, arguments);
};

/** Has Node import a package, as if the file at `from` had. */
async function importForeign(/** @type {string} */ specifier, /** @type {string} */ from) {
  if (Module.isBuiltin(specifier))
    return synthetic({ ...require(specifier), default: require(specifier) });
  // What a package imports cannot be seen from here.
  for (const name of onLoad.keys()) adjustNow(name);
  const { module } = commonJsScope(from);
  module._compile(
    "module.exports = (specifier, options) => import(specifier, options)",
    from,
    "commonjs",
  );
  return synthetic(
    await module.exports(specifier, specifier.endsWith(".json") ? { with: { type: "json" } } : {}),
  );
}

/**
 * Each module runs as soon as its imports have, which keeps the order of ES modules, CommonJS and
 * packages as written. Only the members of a cycle wait, for the one that was reached first.
 * @param {Source} source
 * @param {string[]} importers The files that are waiting for this one.
 * @param {string} query With another `?…`, an ES module is run anew.
 * @returns {Promise<vm.Module>}
 */
async function importOwn(source, importers, query) {
  const { path, format, code, borrowed, required } = source;
  const chain = [...importers, path];
  for (const other of required.filter((other) => !chain.includes(other))) {
    // A failure belongs to the `require` call, which may never happen or may catch it.
    await importFrom(other, path, chain).catch(() => {});
  }
  if (format !== "module") return fromCommonJs(requireOwn(source));

  let entry = entries.get(path + query);
  if (!entry) {
    const scope = borrowed.length ? commonJsScope(path) : undefined;
    const url = pathToFileURL(path).href + query;
    const resolveUrl = (/** @type {string} */ specifier) =>
      isPath(specifier) || Module.isBuiltin(specifier)
        ? new URL(isPath(specifier) ? specifier : specifier.replace(/^(node:)?/, "node:"), url).href
        : pathToFileURL(Module.createRequire(path).resolve(specifier)).href;
    const meta = {
      url,
      filename: path,
      dirname: dirname(path),
      resolve: resolveUrl,
      ...(scope && { scope }),
    };
    const module = quietly(
      () =>
        new vm.SourceTextModule(
          scope ? `var { ${borrowed} } = import.meta.scope;\n${code}` : code,
          {
            identifier: path,
            lineOffset: scope ? -1 : 0,
            initializeImportMeta: (target) => Object.assign(target, meta),
            importModuleDynamically: importer(path),
          },
        ),
    );
    if (borrowed.includes("module") || borrowed.includes("exports"))
      mixed.set(module, scope?.module);
    entry = { module, loaded: Promise.resolve().then(() => loadImports(module, chain)) };
    entries.set(path + query, entry);
  }
  if (importers.includes(path)) return entry.module;
  await entry.loaded;
  const assigned = entry.module.status === "evaluated" && mixed.get(entry.module);
  if (!assigned) return entry.module;
  require.cache[path] = assigned;
  return synthetic({ ...assigned.exports, default: assigned.exports, ...entry.module.namespace });
}

async function loadImports(/** @type {vm.Module} */ module, /** @type {string[]} */ chain) {
  /** @type {Map<string, vm.Module>} */
  const imports = new Map();
  dependencies.set(module, imports);
  for (const specifier of /** @type {vm.SourceTextModule} */ (module).dependencySpecifiers) {
    imports.set(specifier, await importFrom(specifier, module.identifier, chain));
  }
  const pending = new Set([module]);
  for (const member of pending) {
    if (member !== module && chain.includes(member.identifier)) return;
    for (const next of dependencies.get(member)?.values() ?? [])
      if (next.status !== "evaluated") pending.add(next);
  }
  await run(module);
}

async function importFrom(
  /** @type {string} */ specifier,
  /** @type {string} */ from,
  /** @type {string[]} */ chain,
) {
  const url = isPath(specifier) ? new URL(specifier, pathToFileURL(from)) : undefined;
  const source = url && find(fileURLToPath(url), from);
  return source ? importOwn(source, chain, url.search + url.hash) : importForeign(specifier, from);
}

/** `import()` for the file at `from`. */
function importer(/** @type {string} */ from) {
  return async (/** @type {string} */ specifier) => run(await importFrom(specifier, from, []));
}

/**
 * Runs a hook's main file.
 * @param {string} path
 * @returns {Promise<Record<string, any>>} Its exports.
 */
async function load(path) {
  return (await importer(path)(pathToFileURL(path).href)).namespace;
}

module.exports = { load, whenLoaded };
