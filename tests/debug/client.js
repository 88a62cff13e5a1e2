// Drives a game with the protocol's own test client: node client.js SCENE PORT FILE.
// It asks for a console line by printing "type LINE", and prints what it saw as its last line.

const { DebugClient } = require("@vscode/debugadapter-testsupport");

const [scene, port, path] = process.argv.slice(2);
const client = new DebugClient("", "", "modhost");
client.defaultTimeout = 60000;

const seen = [];
let frames;

async function stopAfter(action) {
  const [event] = await Promise.all([client.waitForEvent("stopped"), action()]);
  frames = (await client.stackTraceRequest({ threadId: 1 })).body.stackFrames;
  seen.push(`${event.body.reason} ${frames[0].source.name}:${frames[0].line}`);
}

async function read(...names) {
  let found = (await client.scopesRequest({ frameId: frames[0].id })).body.scopes;
  for (const name of names.slice(0, -1)) {
    const { variablesReference } = found.find((each) => each.name === name);
    found = (await client.variablesRequest({ variablesReference })).body.variables;
  }
  seen.push(`${names.at(-1)} = ${found.find((each) => each.name === names.at(-1)).value}`);
}

const breakAt = (line) => client.setBreakpointsRequest({ source: { path }, breakpoints: [{ line }] });
const thread = { threadId: 1 };

const scenes = {
  async live() {
    await breakAt(9);
    await stopAfter(() => console.log("type reload m\ntype go"));
    await stopAfter(() => client.nextRequest(thread));
    await read("Locals", "hero", "gold");
    await stopAfter(() => client.stepInRequest(thread));
    await read("Upvalues", "calls");
    await new Promise((done) => setTimeout(done, Number(process.env.PAUSE_SECONDS) * 1000));
    await client.continueRequest(thread);
  },

  async replay() {
    await client.setExceptionBreakpointsRequest({ filters: ["faults"] });
    await stopAfter(() => client.configurationDoneRequest());
    await read("Locals", "load");
    await breakAt(7);
    await stopAfter(() => client.reverseContinueRequest(thread));
    await read("Upvalues", "steps");
  },
};

(async () => {
  await client.start(Number(port));
  await Promise.all([client.waitForEvent("initialized"), client.initializeRequest()]);
  await client.attachRequest({});
  await scenes[scene]();
  await client.stop();
  console.log(JSON.stringify(seen));
})();
