#!/usr/bin/env node
// Builds the binary for this machine, static on Linux, and packs it for npm. The files go to target/npm.
//
//   node npm/build.mjs [--binary FILE [--platform NAME]] [--out FOLDER]
//
// `--binary` packs a binary that is already built, and `--platform` says for which, such as darwin-arm64.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64"];
const root = fileURLToPath(new URL("..", import.meta.url));

/** @param {string} program @param {string[]} args @param {object} [options] */
const run = (program, args, options) =>
  execFileSync(program, args, {
    cwd: root,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
    ...options,
  }).trim();

const metadata = JSON.parse(run("cargo", ["metadata", "--no-deps", "--format-version=1"]));
const { version, description, license, keywords } = metadata.packages[0];
const { values } = parseArgs({
  options: { binary: { type: "string" }, out: { type: "string" }, platform: { type: "string" } },
});
const out = resolve(values.out ?? join(metadata.target_directory, "npm"));

/** Gives the binary's path. */
function buildBinary() {
  // With a named target, the flags do not reach the compiler's own plugins, which cannot be static.
  const target = run("rustc", ["--print", "host-tuple"]);
  const env = { ...process.env };
  if (process.platform === "linux")
    env.RUSTFLAGS = `${env.RUSTFLAGS ?? ""} -C target-feature=+crt-static`;
  run("cargo", ["build", "--locked", "--profile", "dist", "--target", target], { env });
  return join(metadata.target_directory, target, "dist", "clawhooks");
}

/**
 * Writes one package's archive, and prints its path.
 * @param {object} manifest
 * @param {Record<string, string>} files The source of each file, by its name in the package.
 */
function pack(manifest, files) {
  const folder = fs.mkdtempSync(join(tmpdir(), "clawhooks-npm-"));
  try {
    for (const [name, source] of Object.entries({ LICENSE: join(root, "LICENSE"), ...files })) {
      fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
      fs.copyFileSync(source, join(folder, name));
      fs.chmodSync(join(folder, name), name.startsWith("bin/") ? 0o755 : 0o644);
    }
    fs.writeFileSync(
      join(folder, "package.json"),
      JSON.stringify({ ...manifest, version, license }, null, 2),
    );
    console.log(
      join(out, run("npm", ["pack", "--silent", "--pack-destination", out], { cwd: folder })),
    );
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

const platform = values.platform ?? `${process.platform}-${process.arch}`;
const [os, cpu] = platform.split("-");
if (!PLATFORMS.includes(platform)) throw new Error(`there is no package for ${platform}`);
const binary = values.binary ?? buildBinary();
fs.mkdirSync(out, { recursive: true });
pack(
  {
    name: "clawhooks",
    description,
    keywords,
    bin: { clawhooks: "bin/clawhooks.js" },
    engines: { node: ">=20" },
    optionalDependencies: Object.fromEntries(
      PLATFORMS.map((name) => [`clawhooks-${name}`, version]),
    ),
  },
  { "bin/clawhooks.js": join(root, "npm/clawhooks.js"), "README.md": join(root, "README.md") },
);
pack(
  {
    name: `clawhooks-${platform}`,
    description: `The clawhooks binary for ${platform}`,
    os: [os],
    cpu: [cpu],
    preferUnplugged: true,
  },
  { "bin/clawhooks": binary },
);
