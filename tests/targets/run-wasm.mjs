// Runs a WebAssembly module that was built for no operating system.
//
// Each export whose name starts with "test " is called in a fresh instance. With `--main`, the
// module's `main` is called instead. A failed assertion traps, as does reading the clock, and any
// call to the host throws.

import { readFileSync } from "node:fs";

const [path, mode] = process.argv.slice(2);
const code = new WebAssembly.Module(readFileSync(path));

/**
 * Calls one export, and throws if it fails.
 * @param {string} name
 * @returns {void}
 */
function call(name) {
    /** @type {Record<string, WebAssembly.ModuleImports>} */
    const host = {};
    for (const { module, name } of WebAssembly.Module.imports(code)) {
        (host[module] ??= {})[name] = () => {
            throw new Error(`it called ${name}`);
        };
    }
    host.runner = {
        /** @type {(message: number, length: number) => never} */
        report_panic(message, length) {
            const { buffer } = /** @type {WebAssembly.Memory} */ (exports.memory);
            throw new Error(Buffer.from(buffer, message, length).toString());
        },
    };
    const { exports } = new WebAssembly.Instance(code, host);
    const status = /** @type {(...values: number[]) => number | void} */ (exports[name])(0, 0);
    if (status) throw new Error(`it returned ${status}`);
}

const exported = WebAssembly.Module.exports(code).map((it) => it.name);
const names = mode === "--main" ? ["main"] : exported.filter((name) => name.startsWith("test "));
let failed = 0;
for (const name of names) {
    try {
        call(name);
        console.log(`${name} ... ok`);
    } catch (error) {
        console.log(`${name} ... FAILED\n${error}`);
        failed += 1;
    }
}

// The summary is worded as Rust's is, so that scripts/test-targets can read both in one way.
const result = failed === 0 && names.length > 0 ? "ok" : "FAILED";
console.log(`test result: ${result}. ${names.length - failed} passed; ${failed} failed`);
process.exitCode = result === "ok" ? 0 : 1;
