/** Tests are not type-checked, and one with a misspelt name or option would pass while it checks nothing. */
export function refuseUnknown(what, given, known) {
  const unknown = given.filter((name) => !known.includes(name));
  if (unknown.length > 0) throw new Error(`unknown ${what}: ${unknown.join(", ")}`);
}
