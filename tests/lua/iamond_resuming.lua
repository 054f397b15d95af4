-- Checkpoints, shards and output.

local t = require "tests.check"

local p = iamond.puzzle(iamond.box "ring_offset", iamond.polyiamonds(6))
local whole = p:solve { output = t.temp "whole.ans", threads = 1 }
t.equal(#p:load_answers(t.temp "whole.ans"), 22)

for k = 0, 22, 3 do
  local options = { checkpoint = t.temp(k .. ".ckpt"), output = t.temp(k .. ".ans"), limit = k, threads = 1 + k % 4 }
  t.equal(p:solve(options).answers, k)
  options.limit, options.threads = nil, 2
  t.equal(p:solve(options).by_depth, whole.by_depth)
  t.equal(p:count(options), 22)
  t.equal(t.read(options.output), t.read(t.temp "whole.ans"))
end

-- Leaving a loop saves its place.
local answers = p:load_answers(t.temp "whole.ans")
for number = 1, 3 do
  for answer in p:answers { checkpoint = t.temp "loop.ckpt" } do
    if assert(answer == answers[number]) then break end
  end
end
assert(p:first { checkpoint = t.temp "loop.ckpt" } == answers[4])

-- An answer whose callback failed is offered again.
local function fail() error "no" end
t.fails("no", p.solve, p, { checkpoint = t.temp "loop.ckpt", on_answer = fail })
assert(p:first { checkpoint = t.temp "loop.ckpt" } == answers[5])

for _, distinct in ipairs { false, true } do
  local files = {}
  for i = 1, 3 do
    files[i] = t.temp(("%s-%d.ckpt"):format(distinct, i))
    p:solve { shard = { i, 3 }, checkpoint = files[i], distinct = distinct, seed = i }
  end
  local merged, unsharded = lab.merge(files), p:solve { distinct = distinct }
  t.equal({ merged.answers, merged.nodes }, { unsharded.answers, unsharded.nodes })
end
p:solve { shard = { 1, 2 }, checkpoint = t.temp "a.ckpt" }
p:solve {
  shard = { 2, 2 },
  checkpoint = t.temp "b.ckpt",
  choose = function(state) return state:free_cells()() end,
}
t.fails("did not cut the search alike", lab.merge, { t.temp "a.ckpt", t.temp "b.ckpt" })

t.fails("another job", p.solve, p, { checkpoint = t.temp "3.ckpt", distinct = true })
t.fails("must be named again", p.solve, p, { checkpoint = t.temp "3.ckpt" })
t.fails("not on file", p.solve, p, { checkpoint = t.temp "loop.ckpt", output = t.temp "late.ans" })
local precious = ("precious\n"):rep(1000)
t.fails("are not in it", p.solve, p, { checkpoint = t.temp "3.ckpt", output = t.temp("notes.txt", precious) })
t.equal(t.read(t.temp "notes.txt"), precious)

-- What earlier releases stored.
local function sample(name) return t.temp(name, t.read("tests/samples/" .. name)) end
local stored = { checkpoint = sample "iamond-1.checkpoint", output = sample "iamond-1.ans", distinct = true }
t.equal(p:solve({ checkpoint = stored.checkpoint, output = stored.output, distinct = true, limit = 0 }).answers, 4)
t.equal(p:count(stored), 11)
local classes = {}
for _, answer in ipairs(p:load_answers(stored.output)) do
  assert(not classes[answer:hash { distinct = true }])
  classes[answer:hash { distinct = true }] = true
end

local function make() return { p:box(), p:pieces(), p, answers[1] } end
for _, checkpoint in ipairs { t.temp "objects.ckpt", t.temp "objects.ckpt", sample "iamond-objects-1.checkpoint" } do
  local box, pieces, puzzle, answer = table.unpack(lab.map(1, make, { checkpoint = checkpoint, id = "objects" })[1])
  assert(box == p:box() and pieces:number "crown" == 2 and puzzle:count() == 22 and #answer:placements() == 12)
end
