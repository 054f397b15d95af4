local t = require "tests.check"
local json = lab.json

local mixed = { b = { 1, 2.0, "\n\"é" }, a = { [3] = true }, c = {} }
t.equal(json.encode(mixed), '{"a":{"3":true},"b":[1,2.0,"\\n\\"é"],"c":[]}')
t.equal(json.encode({ a = { 1 } }, { pretty = true }), '{\n  "a": [\n    1\n  ]\n}')
for _, text in ipairs { '{"a":{},"b":[],"c":[null,1]}', "9223372036854775807", "0.1", '"😀"', "null" } do
  t.equal(json.encode(json.decode(text)), text)
end
t.equal(json.decode "\u{feff}[1,\r\n2]\r\n", { 1, 2 })
t.equal(json.decode("[null]")[1], json.null)
t.fails("text:2:2: ", json.decode, "[1,\n x]")
t.fails("recursion limit", json.decode, ("["):rep(1e5))
local loop = {}
loop[1] = loop
t.fails("contains itself", json.encode, loop)
t.fails("cannot hold nan", json.encode, { 0 / 0 })
t.fails("cannot hold a function", json.encode, print)
t.fails("one key in JSON", json.encode, { 1, ["1"] = 2 })

local function csv(rows, options)
  lab.csv(t.temp "a.csv", rows, options)
  return t.read(t.temp "a.csv")
end
t.equal(csv { { 1, 0.1, true }, { 'a,"b"', nil, "x\ny" } }, '1,0.1,true\n"a,""b""",,"x\ny"\n')
t.equal(csv { { b = 1 }, { a = "=SUM(A1)", b = "-3.5" } }, "a,b\n,1\n'=SUM(A1),-3.5\n")
t.equal(csv({ { b = 1, a = 2 } }, { columns = { "b", "a" } }), "b,a\n1,2\n")
t.fails("row 2: a cell cannot hold a table", csv, { { 1 }, { {} } })
t.equal(t.read(t.temp "a.csv"), "b,a\n1,2\n", "a failed save leaves the old file")

local order = {}
for key in lab.sorted { b = 1, a = 1, B = 1, [10] = 1, [2] = 1, [2.5] = 1, [-1] = 1, [true] = 1 } do
  order[#order + 1] = key
end
t.equal(order, { -1, 2, 2.5, 10, "B", "a", "b", true })

-- Stored results depend on this stream, so it may never change. This is xoshiro256++ seeded by SplitMix64.
t.equal(lab.rng(0):random(0) - math.mininteger, 0x53175d61490b23df)
local rng, seen = lab.rng "any text", {}
for _ = 1, 600 do
  local order_drawn = table.concat(rng:shuffle { 1, 2, 3 })
  seen[order_drawn] = (seen[order_drawn] or 0) + 1
end
for _, permutation in ipairs { "123", "132", "213", "231", "312", "321" } do
  assert(seen[permutation] > 60, permutation)
end
t.equal(rng:random(5, 5.0), 5)
t.fails("no integer from 2 to 1", rng.random, rng, 2, 1)
t.fails("expected an integer, got 1.5", rng.random, rng, 1.5)
