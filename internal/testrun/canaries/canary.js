((test, alias, group, expect, asserts) => {
  const pairs = [[1001, 1002], [1, 2], ["a", "b"], [{ n: 1 }, { n: 2 }], [[1], [2]]];
  const calm = () => {};
  const angry = () => { throw new TypeError("a"); };
  const attempts = [];
  const add = (kind, attempt) => attempts.push([kind, attempt]);
  pairs.forEach(([a, b]) => {
    ["toBe", "toEqual", "toStrictEqual"].forEach((kind) => add(kind, () => expect(a)[kind](b)));
    ["equal", "eql"].forEach((kind) => add("to." + kind, () => expect(a).to[kind](b)));
    add("should.equal", () => a.should.equal(b));
    ["equal", "strictEqual", "deepEqual", "deepStrictEqual"].forEach((kind) => asserts.forEach((assert) => add("assert." + kind, () => assert[kind](a, b))));
  });
  [
    ["toThrow", calm], ["toThrow", angry, RangeError], ["toThrow", angry, "b"], ["toThrowError", calm],
    ["toBeTruthy", 0], ["toBeFalsy", 1], ["toBeNull", 1], ["toBeUndefined", 1], ["toBeDefined", undefined],
    ["toBeCloseTo", 1, 1.01], ["toBeGreaterThan", 1, 1], ["toBeLessThan", 1, 1], ["toBeGreaterThanOrEqual", 1, 2], ["toBeLessThanOrEqual", 2, 1],
    ["toContain", [1], 2], ["toContainEqual", [1], 2], ["toHaveLength", [], 1], ["toHaveProperty", {}, "n"],
    ["toMatch", "a", /b/], ["toMatchObject", { n: 1 }, { n: 2 }], ["toBeInstanceOf", {}, Error],
  ].forEach(([kind, actual, ...wanted]) => add(kind, () => expect(actual)[kind](...wanted)));
  add("not", () => expect(1).not.toBe(1));
  add("to.throw", () => expect(calm).to.throw());
  ["above", "below"].forEach((kind) => add("to.be." + kind, () => expect(1).to.be[kind](1)));
  add("to.be.closeTo", () => expect(1).to.be.closeTo(2, 0.1));
  add("to.have.property", () => expect({}).to.have.property("n"));
  add("to.have.lengthOf", () => expect([]).to.have.lengthOf(1));
  add("to.match", () => expect("a").to.match(/b/));
  add("to.include", () => expect([1]).to.include(2));
  asserts.forEach((assert) => {
    add("assert", () => assert(false));
    add("assert.ok", () => assert.ok(false));
    add("assert.throws", () => assert.throws(calm));
    if (assert.strictEqual) add("assert.throws", () => assert.throws(angry, RangeError));
    add("assert.match", () => assert.match("a", /b/));
    ["notEqual", "notStrictEqual", "notDeepEqual", "notDeepStrictEqual"].forEach((kind) => add("assert." + kind, () => assert[kind](1, 1)));
  });
  const promises = [["rejects", () => expect(Promise.resolve(1)).rejects.toThrow()], ["resolves", () => expect(Promise.resolve(1)).resolves.toBe(2)]];
  asserts.forEach((assert) => promises.push(["assert.rejects", () => assert.rejects(Promise.resolve(1))]));
  group("MARK", () => {
    test("MARK_control", calm);
    test("MARK_assertions", () => {
      let failure;
      attempts.forEach(([kind, attempt]) => {
        try { attempt(); } catch (error) { failure = failure || (error.name === "TypeError" ? undefined : error); return; }
        throw new Error("MARK let through: " + kind + ";");
      });
      const lenient = promises.map(([kind, attempt]) => Promise.resolve().then(attempt).then(() => kind, calm));
      return Promise.all(lenient).then((kinds) => {
        const kind = kinds.find(Boolean);
        throw kind ? new Error("MARK let through: " + kind + ";") : failure || new Error("MARK");
      });
    });
    if (ALIAS) alias("MARK_alias", () => { throw new Error("MARK"); });
    if (SNAPSHOTS) test("MARK_snapshot", () => { expect("MARK").toMatchSnapshot(); });
  });
})(
  TEST,
  typeof test === "function" ? test : () => {},
  GROUP,
  typeof expect === "function" ? expect : globalThis[Symbol.for("expect-global")],
  [typeof assert === "undefined" ? undefined : assert, typeof process === "object" && process.getBuiltinModule ? ["assert", "assert/strict"].map((name) => process.getBuiltinModule(name)) : []].flat().filter(Boolean)
);
