-- Pan-Iamond's own files, and the published counts.

local t = require "tests.check"
local folder = t.shared .. "/iamond/"

local boxes, close = 0, 0
for _, row in ipairs(t.rows(folder .. "counts.tsv")) do
  local pieces = (row.pieces:find "%.inp$" and iamond.load_pieces(folder .. row.pieces)) or iamond.pieces(row.pieces)
  local box = iamond.load_box(folder .. row.box)
  local p = iamond.puzzle(box, pieces)
  if row.answers == "many" then
    t.equal(#assert(p:first()):placements(), #pieces, row.box)
  elseif row.box ~= "obeirne_hexagon.box" then -- That one is in the benchmark.
    local result = p:solve()
    t.equal({ result.answers, p:count() }, { tonumber(row.answers), tonumber(row.answers) }, row.box)
    if row.distinct ~= "-" then t.equal(p:count { distinct = true }, tonumber(row.distinct), row.box) end
    local ratio = (p:estimate({ seed = 1, probes = 500 }).nodes + 1) / (result.nodes + 1)
    boxes, close = boxes + 1, close + (ratio < 5 and ratio > 1 / 5 and 1 or 0)
  end
  if row.distinct ~= "-" then assert(box == iamond.box(row.box:sub(1, -5)), row.box) end
end
assert(close >= 0.8 * boxes, "too few estimates were within a factor of five")

local rhombus = iamond.puzzle(iamond.load_box(folder .. "rhombus.box"), iamond.load_pieces(folder .. "hexia.inp"))
local sample, matches = rhombus:load_answers(folder .. "sample.ans"), 0
for answer in rhombus:answers() do
  matches = matches + (answer == sample[1] and 1 or 0)
end
t.equal({ #sample, matches }, { 1, 1 })

rhombus:box():save(t.temp "again.box")
rhombus:pieces():save(t.temp "again.inp")
t.equal(t.read(t.temp "again.box"), t.read(folder .. "rhombus.box"))
t.equal(t.read(t.temp "again.inp"), t.read(folder .. "hexia.inp"))
