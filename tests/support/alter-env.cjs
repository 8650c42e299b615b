// Preloaded into the pack's process, to give it another environment than the CLI's. Null unsets a variable.
for (const [name, value] of Object.entries(JSON.parse(process.env.TEST_PACK_ENV))) {
  if (value === null) Reflect.deleteProperty(process.env, name);
  else process.env[name] = value;
}
